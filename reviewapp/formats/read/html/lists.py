"""The labels that a browser would draw before list items."""

import re
from dataclasses import dataclass

from reviewapp.formats.read.blocks import BULLET, label_of
from reviewapp.formats.read.html.styles import Styles, classes
from reviewapp.formats.read.numerals import counted_as, whole
from reviewapp.formats.read.safe_xml import Element

_FIRST = {
    "decimal": "1",
    "decimal-leading-zero": "01",
    "lower-roman": "i",
    "upper-roman": "I",
    "lower-alpha": "a",
    "lower-latin": "a",
    "upper-alpha": "A",
    "upper-latin": "A",
}
_CONTENT = re.compile(r'"([^"]*)"|counter\(\s*lst-ctn-([\w-]+)\s*(?:,\s*([\w-]+))?\s*\)')
_ESCAPE = re.compile(r"\\0{0,2}([0-9a-fA-F]{2,4}) ?")
_GOOGLE_CLASS = re.compile(r"lst-([\w-]+-([0-8]))")
# Room for nine levels of counters. A label is repeated on every item, so it needs a bound.
_LONGEST_RULE = 600


@dataclass
class OpenList:
    node: Element
    depth: int
    following: int
    step: int


class Lists:
    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._counters: dict[str, int] = {}

    def enter(self, node: Element, outer: OpenList | None) -> OpenList:
        backwards = node.get("reversed") is not None
        start = whole(node.get("start"), len(node.findall("li")) if backwards else 1)
        return OpenList(node, outer.depth + 1 if outer else 0, start, -1 if backwards else 1)

    def advance(self, item: Element, within: OpenList) -> tuple[str, int]:
        """The item's label and depth."""
        number = whole(item.get("value"), within.following)
        within.following = number + within.step
        for google in filter(None, map(_GOOGLE_CLASS.fullmatch, classes(within.node))):
            if rule := self._styles.before_items(google[0]):
                self._counters[google[1]] = number
                pieces = map(self._drawn, _CONTENT.finditer(rule[:_LONGEST_RULE]))
                return label_of("".join(pieces)) or BULLET, int(google[2])
        level = whole(item.get("aria-level") or item.get("data-aria-level"), within.depth + 1)
        style = self._styles.of(within.node) | self._styles.of(item)
        named = style.get("list-style-type") or style.get("list-style", "")
        first = _FIRST.get(named) or item.get("type") or within.node.get("type") or "1"
        if named in _FIRST or (within.node.tag == "ol" and named not in ("disc", "circle", "none")):
            return f"{counted_as(number, first)}.", level - 1
        return BULLET, level - 1

    def _drawn(self, piece: re.Match[str]) -> str:
        if piece[2]:
            return counted_as(self._counters.get(piece[2], 1), _FIRST.get(piece[3], "1"))
        return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), piece[1])
