"""Telling the Markdown marks of a text from its wording, without shifting any offset."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Literal

from reviewapp.core import lazy

# Stands where a mark was. Unlike a space it does not part a word, as in "**S**tet".
HIDDEN = "\u200b"

LineKind = Literal["blank", "heading", "row", "item", "text"]

_LINE = lazy.pattern(r"[^\r\n\f\u2029]*(?:\r\n|[\r\n\f\u2029]|\Z)")
_OPENING = lazy.pattern(
    r"[ \t]*(?:>(?![=\d]| \d)[ \t]*)*"
    r"(?:(?P<rule>(?:[-=*_|:+][-=*_|:+ \t]{2,}+|(?:```|~~~)[\w+#-]*+[ \t]*+)$)"
    r"|(?P<heading>\#{1,6}[ \t]+)"
    r"|(?P<bullet>\\?[-+*][ \t]+(?:\[[ xX]\][ \t]+)?|[•◦▪‣●○■\uf0b7][ \t]*)"
    r"|(?=(?P<number>[*_]{0,2}(?:\d{1,3}(?:\.\d{1,3})*\\?[.)]|\d{1,3}(?:\.\d{1,3})+"
    r"|\(?[a-z]\)|\((?:[ivx]{1,5}|\d{1,3})\)|\[\^[^\]\s]{1,20}\]:)[*_]{0,2}[ \t])))?"
)
_LINK = lazy.pattern(
    r"(!?\[)(?:[^\[\]]|\[[^\[\]]{0,200}+\]){0,1000}+"
    r"(\]\((?P<target>(?:[^()\s]|\([^()\s]{0,200}+\)){0,2000}+)(?:\s+\"[^\"]{0,200}+\")?\))"
)
_SPACING = lazy.pattern(r"\||<br ?/?>|&nbsp;|[•◦▪‣●]")
_INLINE = lazy.pattern(
    r"(?=[*`\\~_<&\u00ad\u200c-\u200f\u2060\ufeff\ufe0f])"
    r"(?:[*`\u00ad\u200c-\u200f\u2060\ufeff\ufe0f]+|\\(?![^\W_])|~~"
    r"|(?<![^\W_])(?<![^\W_]\\)_+|(?<!_)_++(?![^\W_])"
    r"|</?(?:b|i|u|em|strong|sup|sub|mark|code)>)"
)
_AUTOLINK = lazy.pattern(r"<((?:https?://|mailto:)[^\s<>]{1,2000}+)>")
_ENTITIES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'"}
_REFERS = lazy.pattern(r"(?:\b(?:Section|Clause|Article|Schedule|Figure|Table)|§)\Z")
_CLOSED = lazy.pattern(r"[.:;!?。：；！？][\"'”’)*_]*\s*\Z")


@dataclass(slots=True)
class Line:
    start: int
    body: int  # Where the wording begins, after quotation, heading and bullet marks.
    end: int
    kind: LineKind


def lines(text: str) -> list[Line]:
    found = list(_classified(text))
    for _, group in groupby(found, lambda line: line.kind == "blank"):
        together = list(group)
        if len(together) < 2:
            continue
        marks = Counter(_mark(text, line) for line in together if line.kind == "item")
        for before, line in pairwise(together):
            if line.kind == "item" and _only_wrapped(text, before, line, marks):
                line.kind, line.body = "text", line.start
    return found


def _classified(text: str) -> Iterator[Line]:
    for match in _LINE.finditer(text):
        start, content = match.start(), match[0].rstrip()
        opening = _OPENING.match(content)
        assert opening  # Every part of the pattern is optional.
        kind: LineKind = "text"
        if opening.end() == len(content):
            kind = "blank"
        elif opening["heading"]:
            kind = "heading"
        elif opening["bullet"] or opening["number"]:
            kind = "item"
        elif content[opening.end()] == "|" or " | " in content:
            kind = "row"
        yield Line(start, start + opening.end(), start + len(content), kind)


def _only_wrapped(text: str, before: Line, line: Line, marks: Counter[str]) -> bool:
    """Whether a dash or number opens this line only because a sentence was wrapped there."""
    mark = _mark(text, line)
    if before.kind not in ("text", "item") or mark not in ("number", "-", "+"):
        return False
    ending = text[max(before.start, before.end - 12) : before.end]
    if mark == "number" and _REFERS.search(ending):
        return True
    if text[line.start] in " \t":
        # Indented, it opens a list within a list, unless it is a number that no list begins with.
        if before.kind == "item" and text[before.start] in " \t":
            return False
        if mark != "number" or text.startswith(("1.", "a)", "(a)", "(i)"), line.body):
            return False
    elif marks[mark] > 1:
        return False
    return not _CLOSED.search(ending)


def _mark(text: str, item: Line) -> str:
    return text[item.start : item.body].strip() or "number"


def link_targets(text: str) -> list[tuple[int, str]]:
    """Where each link begins, and the address it leads to."""
    return [(link.start(), link["target"]) for link in _LINK.finditer(text)] if "](" in text else []


def unmarked(text: str, known_lines: list[Line] | None = None) -> str:
    """`text` at the same length, with each mark replaced by a space or by HIDDEN."""
    parts, at = [], 0
    for line in known_lines or lines(text):
        if line.body > line.start:
            parts += [text[at : line.start], " " * (line.body - line.start)]
            at = line.body
    text = "".join(parts) + text[at:]
    if "](" in text:
        text = _LINK.sub(_link_wording, text)
    text = _AUTOLINK.sub(rf"{HIDDEN}\1{HIDDEN}", text)
    text = _SPACING.sub(lambda mark: " " * len(mark[0]), text)
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character.ljust(len(entity), HIDDEN))
    return _INLINE.sub(lambda mark: HIDDEN * len(mark[0]), text)


def _link_wording(link: re.Match[str]) -> str:
    opening, closing = len(link[1]), len(link[2])
    return HIDDEN * opening + link[0][opening:-closing] + HIDDEN * closing
