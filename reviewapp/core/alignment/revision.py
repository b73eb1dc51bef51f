"""One revision cut into the units that are aligned: sentences, or pieces of very long ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import NamedTuple
from zlib import crc32

from reviewapp.core import lazy
from reviewapp.core.claims import Span
from reviewapp.core.comparable import Wording
from reviewapp.core.markup import Line, lines, link_targets
from reviewapp.core.sentences import MONTH, blocks, split

# Comparing two units is quadratic in their length; few real sentences have more tokens than this.
LONGEST_UNIT = 160
# Shorter pieces of a long sentence would be too alike to tell apart.
_SHORTEST_PIECE = 16

# "2.5 GB" and "30. Juni" open a paragraph too, and a change to them must not pass for renumbering.
_LABEL = lazy.pattern(
    rf"[*_]{{0,2}}(?:\d{{1,3}}(?:\.\d{{1,3}})*\\?[.)](?!\s+{MONTH.pattern})"
    r"|\d{1,3}(?:\.\d{1,3})+(?=[*_]{0,2}\s+[*_\"“]*(?![MB]illi)[A-ZÀ-Ý][a-zß-ÿ ])"
    r"|\(?[a-z]\)|\((?:[ivx]{1,5}|\d{1,3})\))(?=[*_]{0,2}\s)"
)


class Unit(NamedTuple):
    """Tokens `first` to `last`, of which those before `body` number a clause or a list item."""

    first: int
    body: int
    last: int
    span: Span
    block: int
    heading: bool


class Revision:
    def __init__(self, text: str) -> None:
        text_lines = lines(text)
        self.text = text
        self.wording = Wording(text, text_lines)
        self.tokens = self.wording.tokens
        self.units = [unit for block in blocks(text_lines) for unit in self._units(block)]
        self.keys = [" ".join(self.tokens[unit.body : unit.last]) for unit in self.units]
        self._firsts = [unit.first for unit in self.units]
        self._links = link_targets(text)

    def token_range(self, units: range) -> Span:
        return self.units[units[0]].first, self.units[units[-1]].last

    def span(self, units: range) -> Span:
        return self.units[units[0]].span[0], self.units[units[-1]].span[1]

    def units_touching(self, first: int, last: int) -> slice:
        return slice(bisect_right(self._firsts, first) - 1, bisect_left(self._firsts, last))

    def whole_units(self, first: int, last: int) -> Span:
        """A range of tokens, widened to whole units."""
        units = self.units_touching(first, last)
        return self.units[units.start].first, self.units[units.stop - 1].last

    def links(self, span: Span) -> list[str]:
        first, last = (bisect_left(self._links, (at, "")) for at in span)
        return [target for _, target in self._links[first:last]]

    def without_item_numbers(self, first: int, last: int) -> list[str]:
        """A heading keeps its number: that is how the rest of the text refers to it."""
        kept: list[str] = []
        for unit in self.units[self.units_touching(first, last)]:
            start = unit.first if unit.heading else unit.body
            kept += self.tokens[max(first, start) : min(last, unit.last)]
        return kept

    def _units(self, block: Line) -> Iterator[Unit]:
        label = _LABEL.match(self.text, block.body, block.end)
        after_label = bisect_left(self.wording.starts, label.end()) if label else 0
        heading = block.kind == "heading"
        for span in split(self.text, block):
            first, last = self.wording.touching(*span)
            for a, b in self._pieces(first, last):
                body = after_label if a < after_label < b else a
                start = span[0] if a == first else self.wording.starts[a]
                end = span[1] if b == last else self.wording.ends[b - 1]
                yield Unit(a, body, b, (start, end), block.start, heading)

    def _pieces(self, first: int, last: int) -> Iterator[Span]:
        """Cut where the words themselves say, so that an edit shifts no cut far from it."""
        while last - first > LONGEST_UNIT:
            places = range(first + LONGEST_UNIT // 2, first + _SHORTEST_PIECE, -1)
            cut = min(places, key=self._fingerprint)
            yield first, cut
            first = cut
        if first < last:
            yield first, last

    def _fingerprint(self, at: int) -> int:
        return crc32("".join(self.tokens[at - 6 : at]).encode(errors="replace"))
