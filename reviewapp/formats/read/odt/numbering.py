"""List and heading numbers, replayed from the rules that the file stores."""

import re
from dataclasses import dataclass, field

from reviewapp.core.wording import spaced
from reviewapp.formats.read import numerals
from reviewapp.formats.read.blocks import BULLET
from reviewapp.formats.read.numerals import whole
from reviewapp.formats.read.odt.styles import STYLE, TEXT, Styles
from reviewapp.formats.read.safe_xml import Element

_EXTENSION = "{urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0}"
_ID = "{http://www.w3.org/XML/1998/namespace}id"
_PLACEHOLDER = re.compile(r"%([1-9]|10)%")
# A label is repeated on every item, so an unbounded one would multiply the file's size.
_LONGEST_PATTERN = 100
_DEEPEST = 10
_IN_WORDS = {
    "1st": numerals.ordinal,
    "One": lambda n: numerals.in_words(n).capitalize(),
    "First": lambda n: numerals.ordinal_in_words(n).capitalize(),
    "一": numerals.chinese,
}


@dataclass(frozen=True)
class Place:
    """Where in a list a paragraph stands. Levels count from one."""

    style: str | None
    level: int
    counters: dict[int, int] = field(default_factory=dict)


class Numbering:
    def __init__(self, styles: Styles) -> None:
        self._levels = {
            name: {whole(level.get(TEXT + "level"), 0): level for level in style}
            for name, style in styles.lists.items()
        }
        self._by_id: dict[str | None, dict[int, int]] = {}
        self._by_style: dict[str | None, dict[int, int]] = {}

    def enter(self, node: Element, outer: Place | None) -> Place:
        style = node.get(TEXT + "style-name")
        if outer:
            return Place(style or outer.style, min(outer.level + 1, _DEEPEST), outer.counters)
        counters: dict[int, int] = {}
        if continued := node.get(TEXT + "continue-list"):
            counters = self._by_id.get(continued, counters)
        elif node.get(TEXT + "continue-numbering") == "true":
            counters = self._by_style.get(style, counters)
        self._by_id[node.get(_ID)] = self._by_style[style] = counters
        return Place(style, 1, counters)

    def outside_a_list(self, name: str, style: str | None, level: int) -> Place:
        """For headings and numbered paragraphs, which say for themselves where they belong."""
        return Place(style, min(level, _DEEPEST), self._by_id.setdefault(name, {}))

    def advance(self, place: Place, start: str | None) -> str:
        levels, counters = self._levels.get(place.style or "", {}), place.counters
        for level in range(1, place.level + 1):
            rule = levels.get(level)
            first = 1 if rule is None else whole(rule.get(TEXT + "start-value"), 1)
            if level == place.level:
                counters[level] = whole(start, counters.get(level, first - 1) + 1)
            counters.setdefault(level, first)
        for level in range(place.level + 1, _DEEPEST + 1):
            counters.pop(level, None)
        rule = levels.get(place.level)
        if rule is None or str(rule.tag).endswith(("-bullet", "-image")):
            return BULLET
        legal = rule.get(_EXTENSION + "is-legal") == "true"

        def numeral(found: re.Match[str]) -> str:
            level = int(found[1])
            return _numeral(levels[level], counters.get(level, 1), legal) if level in levels else ""

        return spaced(_PLACEHOLDER.sub(numeral, _pattern(levels, place.level)))


def _pattern(levels: dict[int, Element], level: int) -> str:
    rule = levels[level]
    if (pattern := rule.get(_EXTENSION + "num-list-format")) is None:
        first = max(1, level + 1 - whole(rule.get(TEXT + "display-levels"), 1))
        shown = (n for n in range(first, level + 1) if n in levels)
        numbers = ".".join(f"%{n}%" for n in shown if levels[n].get(STYLE + "num-format"))
        pattern = rule.get(STYLE + "num-prefix", "") + numbers + rule.get(STYLE + "num-suffix", "")
    return pattern[:_LONGEST_PATTERN]


def _numeral(rule: Element, number: int, legal: bool) -> str:
    if not (form := rule.get(STYLE + "num-format", "").partition(",")[0]):
        return ""
    if legal:
        return str(number)
    if form in ("a", "A") and rule.get(STYLE + "num-letter-sync") == "true":
        return numerals.lettered(number, numerals.LATIN if form == "a" else numerals.LATIN.upper())
    return _IN_WORDS[form](number) if form in _IN_WORDS else numerals.counted_as(number, form)
