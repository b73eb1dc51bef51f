"""From a tool's lines, columns and offsets to passages of a revision."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate, islice, takewhile
from operator import eq

from reviewapp.core.claims import Passage, Span
from reviewapp.core.grounding import MOST_FOUND, MOST_SHOWN, Locator
from reviewapp.formats.tools.values import Spot

# Characters on each side that tell one occurrence from another. LanguageTool gives about 40.
_CONTEXT = 80


class Placer:
    """`as_written` says that the text is the very file that a tool would have read."""

    def __init__(self, text: str, *, as_written: bool, had_crlf: bool = False) -> None:
        self._text, self._as_written, self._had_crlf = text, as_written, had_crlf
        self._starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._wide = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", text)]
        self._locator = Locator(text)
        self._occurrences = cache(self._search)

    def place(self, spot: Spot) -> tuple[Passage, ...]:
        """A position is believed if the tool's words are there, or if nothing can gainsay it."""
        words = spot.words.replace("\r\n", "\n")
        stated = [span for span in self._stated(spot) if span[0] < span[1] <= len(self._text)]
        if not words:
            spans = stated[:1] if self._as_written else []
        else:
            exact = [span for span in stated if self._bears_out(span, words)]
            spans = self._likeliest(words, spot, exact)
            if not spans:
                return (Passage(words, None),)
        return tuple(Passage(self._text[a:b], (a, b)) for a, b in spans[:MOST_SHOWN])

    def _bears_out(self, span: Span, words: str) -> bool:
        """Some tools quote the whole line, and LanguageTool writes a line end as a space."""
        first, last = self._line(span[0]), self._line(span[1] - 1)
        lines = self._text[self._starts[first - 1] : self._starts[last]]
        there = self._text[slice(*span)].replace("\n", " ")
        return there == words.replace("\n", " ") or lines.strip() == words.strip()

    def _stated(self, spot: Spot) -> Iterator[Span]:
        if spot.line:
            last = spot.end_line or spot.line
            if spot.line <= last < len(self._starts):
                start = self._column(spot.line, spot.column or 1, spot)
                yield start, self._column(last, spot.end_column, spot)
        elif spot.offset is not None:
            ends = (spot.offset, spot.offset + (spot.length or 0))
            for crlf in (self._had_crlf, not self._had_crlf):
                start, end = (self._point(each, spot.is_utf16, crlf) for each in ends)
                yield start, end

    def _column(self, line: int, column: int | None, spot: Spot) -> int:
        start, end = self._starts[line - 1], self._starts[line] - 1
        if column is None:
            return end
        units = self._units(start, spot.is_utf16, False) + column - 1
        return min(self._point(units, spot.is_utf16, False), end)

    def _units(self, point: int, utf16: bool, crlf: bool) -> int:
        return point + utf16 * bisect_left(self._wide, point) + crlf * (self._line(point) - 1)

    def _point(self, units: int, utf16: bool, crlf: bool) -> int:
        points = range(len(self._text) + 1)
        return bisect_left(points, units, key=lambda point: self._units(point, utf16, crlf))

    def _line(self, point: int) -> int:
        return bisect_right(self._starts, point)

    def _search(self, words: str) -> list[Span]:
        if not words.strip():
            return []
        edges = ["(?<![A-Za-z0-9])" * words[0].isalnum(), "(?![A-Za-z0-9])" * words[-1].isalnum()]
        found = islice(re.finditer(re.escape(words).join(edges), self._text), MOST_FOUND)
        return [each.span() for each in found] or list(self._locator.find(words))

    def _likeliest(self, words: str, spot: Spot, exact: list[Span]) -> list[Span]:
        """All that fit equally well: a guess between them could hide the one that was meant."""
        before, after = _letters(spot.before[-_CONTEXT:])[::-1], _letters(spot.after[:_CONTEXT])

        def fit(span: Span) -> tuple[int, bool, bool]:
            left = _letters(self._text[max(0, span[0] - 2 * _CONTEXT) : span[0]])[::-1]
            right = _letters(self._text[span[1] : span[1] + 2 * _CONTEXT])
            shared = _shared(before, left) + _shared(after, right)
            return shared, span in exact[:1], self._as_written and self._line(span[0]) == spot.line

        if exact and fit(exact[0])[0] == len(before) + len(after):
            return exact[:1]
        spans = [*exact, *self._occurrences(words)]
        fits = {span: fit(span) for span in spans}
        best = max(fits.values(), default=None)
        return [span for span, each in fits.items() if each == best]


def _shared(a: str, b: str) -> int:
    """The length of their common start."""
    return sum(takewhile(bool, map(eq, a, b)))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
