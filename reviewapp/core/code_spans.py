"""Where a Markdown or reStructuredText document holds code, which is not to be read as prose."""

import re
from collections.abc import Iterator

from reviewapp.core import lazy
from reviewapp.core.claims import Span

# Stands for each character of code. Being no letter or space, it lets no phrase run across it.
MASK = "\ufffc"

_FENCE = lazy.pattern(r"[\s>]*+(?:(`{3,}+)[^`]*+$|(~{3,}+))")
_LITERAL_FOLLOWS = lazy.pattern(
    r"\s*+(?:\.\. (?:code|sourcecode|math|raw)[\w-]*::|(?!\.\. ).*::\s*$)"
)
_LOOKS_LIKE_CODE = lazy.pattern(r"[{}=]|\w\(|^\s*+(?:>>>|\$ |#|//)")
_LIST_ITEM = lazy.pattern(r"\s*+(?:[-*+]|\(?\w{1,4}[.)]|\d[\d.]*+)\s")
_INLINE = lazy.pattern(r"(?<![`\\])(`{1,3}+)(?!`)(?:[^\n]|\n(?![ \t\r]*\n)){1,500}?(?<!`)\1(?!`)")


def without_code(text: str) -> str:
    """The text with its code masked, character for character, so that offsets still hold."""
    lines = text.split("\n")
    for first, last in list(_blocks(lines)):
        lines[first:last] = [MASK * len(line) for line in lines[first:last]]
    return _INLINE.sub(lambda code: re.sub(r".", MASK, code[0]), "\n".join(lines))


def _blocks(lines: list[str]) -> Iterator[Span]:
    """Each block's first line and the line after its last."""
    at, in_list = 0, False
    never_closed: set[str] = set()
    while at < len(lines):
        line = lines[at]
        before = lines[at - 1].strip() if at else ""
        if end := _fence_end(lines, at, never_closed):
            yield at, end
        elif _LITERAL_FOLLOWS.match(line):
            end = _indented_end(lines, at + 1, _indent(line) + 1)
            yield at + 1, end
        # Contracts and letters indent plain paragraphs, so indentation alone proves nothing.
        elif _indent(line) >= 4 and not (before or in_list) and _LOOKS_LIKE_CODE.search(line):
            end = _indented_end(lines, at, 4)
            yield at, end
        elif line.strip():
            in_list = bool(_LIST_ITEM.match(line)) or (in_list and _indent(line) > 0)
        at = max(end, at + 1)


def _fence_end(lines: list[str], at: int, never_closed: set[str]) -> int:
    """0 if no fenced block starts here. A stray fence must not hide the rest of the document."""
    opening = _FENCE.match(lines[at])
    fence = (opening[1] or opening[2]) if opening else ""
    if not fence or fence[0] in never_closed or _underlines(lines, at, fence):
        return 0
    for index in range(at + 1, len(lines)):
        line = lines[index].strip(" \t\r>")
        if line.startswith(fence) and not line.strip(fence[0]):
            return index + 1
    never_closed.add(fence[0])
    return 0


def _underlines(lines: list[str], at: int, fence: str) -> bool:
    title = lines[at - 1].strip() if at else ""
    return lines[at].strip() == fence and len(fence) > 3 and 0 < len(title) <= len(fence)


def _indented_end(lines: list[str], at: int, indent: int) -> int:
    while at < len(lines) and (not lines[at].strip() or _indent(lines[at]) >= indent):
        at += 1
    return at


def _indent(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
