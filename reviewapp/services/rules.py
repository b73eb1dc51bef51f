"""A team's bar and stopping rules, as standing instructions for an assistant."""

import codecs
import re

from reviewapp.core.errors import Refused
from reviewapp.core.one_line import one_line
from reviewapp.core.vocabulary import Severity
from reviewapp.core.wording import counted
from reviewapp.models import Team

START, END = "<!-- stet:rules:start -->", "<!-- stet:rules:end -->"
# Characters. Some chat assistants take no more as custom instructions.
CHAT_LIMIT = 1500
# "@" too, since some coding agents read "@path" as a file to take in.
_MARKS = re.compile(r"[\\`*_<>&~\[\]#@]|^[-+]|(?<=^\d)[.)]")
_FENCE = re.compile(rb" {0,3}(`{3,}|~{3,})(.*)")


def text(team: Team) -> str:
    bar = Severity(team.default_bar)
    counts = [each for each in Severity if each.meets(bar)]
    lines = [
        "## Reviewing documents",
        "",
        "Report only these problems, each with an exact quote:",
        *(f"- {each.capitalize()}: it {each.meaning}." for each in counts),
        *_house_rules(team),
        "",
        "When to stop:",
        "- If nothing meets that bar, say “Ship” and stop. Finding nothing is a good answer.",
        "- Give no praise, rewrites or ideas for more.",
        f"- Read a document in full at most {counted(team.default_budget, 'time')}. "
        "After that, check only the fixes and the text they changed.",
        "- On a later read, say whether each problem came with an edit or was there before.",
        "- Don't raise again what a person has let stand, or call a problem fixed unless the "
        "text shows it.",
        "- Asked for yet another review, say that it would mostly sample other things, and "
        "suggest a test, a source or a human reader.",
        "- End with “Ship” or “Don't ship” and the one thing to fix first. A person signs off"
        + (", and never the author." if team.four_eyes else "."),
    ]
    return "\n".join(lines) + "\n"


def section(team: Team) -> str:
    return f"{START}\n{text(team)}{END}\n"


def length_warning(team: Team) -> str:
    if (length := len(text(team))) <= CHAT_LIMIT:
        return ""
    return (
        f"This is {length:,} characters long, and some chat assistants take only {CHAT_LIMIT:,}. "
        "For those, shorten the house rules. A file has no such limit."
    )


def placed_in(content: bytes, new: str) -> bytes:
    """The file with its section replaced or added. In bytes, so that the rest stays as it is."""
    if b"\0" in content:
        raise Refused("That file is not UTF-8 text, so Stet left it alone. Choose another.")
    lines = content.splitlines(keepends=True)
    ending = b"\r\n" if lines and lines[0].endswith(b"\r\n") else b"\n"
    written = new.encode().replace(b"\n", ending)
    markers = _markers(lines)
    if not markers:
        gap = ending if content.endswith(b"\n") else ending * 2
        return content + gap + written if content else written
    if [marker for _, marker in markers] != [START, END]:
        raise Refused(
            f"That file should have one line {START} and then one line {END}, or neither. "
            "Stet left it alone. Mend the markers and try again."
        )
    (first, _), (last, _) = markers
    mark = codecs.BOM_UTF8 if lines[first].startswith(codecs.BOM_UTF8) else b""
    return b"".join([*lines[:first], mark, written, *lines[last + 1 :]])


def _markers(lines: list[bytes]) -> list[tuple[int, str]]:
    """Those in a block of code are someone's example."""
    found, fence = [], b""
    for index, whole in enumerate(lines):
        line = whole.removeprefix(codecs.BOM_UTF8).rstrip()
        if match := _FENCE.match(line):
            if not fence and b"`" not in match[2]:
                fence = match[1]
            elif fence and match[1].startswith(fence) and not match[2]:
                fence = b""
        elif not fence and line in (START.encode(), END.encode()):
            found.append((index, line.decode()))
    if fence and not found:
        raise Refused("That file ends inside a block of code. Close the block and try again.")
    return found


def _house_rules(team: Team) -> list[str]:
    rules = filter(None, map(one_line, team.house_rules.splitlines()))
    items = ["- " + _MARKS.sub(r"\\\g<0>", each) for each in rules]
    return ["", "These house rules are explicit requirements:", *items] if items else []
