"""Dividing a long text into parts, at the places where its writer divided it."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import pairwise

from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline
from reviewapp.core.outline_lines import Form

Size = Callable[[str], int]

# A lower rank is a better place to cut. Headings and clauses rank by their depth, above these.
_PARAGRAPH, _LINE, _SENTENCE = 20, 21, 22
# How much of its even share a part may be, for the sake of a better cut. Less makes more calls.
_LEAST_SHARE = 0.6


class Divider:
    def __init__(self, outline: Outline, sentences: Sequence[Span], size: Size) -> None:
        self._text, self._size = outline.text, size
        self._ranks = _ranked_cuts(outline, sentences)
        self._cuts = sorted(self._ranks)

    def divide(self, span: Span, most: int) -> list[Span]:
        """Parts of about equal size, none over `most`, that hold each character of `span` once."""
        start, end = span
        left, parts = self._size(self._text[start:end]), []
        while (furthest := self._reach(start, end, most)) < end:
            share = left / max(2, math.ceil(left / most))
            cut = self._best_cut(start, self._reach(start, furthest, math.ceil(share)), furthest)
            parts.append((start, cut))
            left, start = left - self._size(self._text[start:cut]), cut
        return [*parts, (start, end)]

    def _reach(self, start: int, end: int, most: int) -> int:
        """The furthest offset within `most` of the start. The work is in proportion to `most`."""
        length = most
        while start + length < end and self._size(self._text[start : start + length]) <= most:
            length *= 2
        ends = range(start + 1, min(end, start + length) + 1)
        fitting = bisect_right(ends, most, key=lambda at: self._size(self._text[start:at]))
        return min(end, start + max(1, fitting))

    def _best_cut(self, start: int, even: int, furthest: int) -> int:
        nearest = start + math.ceil((even - start) * _LEAST_SHARE)
        cuts = self._cuts[bisect_left(self._cuts, nearest) : bisect_right(self._cuts, furthest)]
        if cuts:
            return min(cuts, key=lambda at: (self._ranks[at], abs(at - even)))
        return self._text.rfind(" ", nearest, even) + 1 or even


def _ranked_cuts(outline: Outline, sentences: Sequence[Span]) -> dict[int, int]:
    text, ranks = outline.text, {}
    for (_, end), (start, _) in pairwise(sentences):
        ranks[start] = (_SENTENCE, _LINE, _PARAGRAPH)[min(2, text.count("\n", end, start))]
    ranks |= {p.start: len([*p.lineage()]) for p in outline.parts if p.form is not Form.ITEM}
    # A heading stays with what it heads.
    headings = {part.start for part in outline.parts if part.form is Form.HEADING}
    for (start, _), (following, _) in pairwise(sentences):
        if start in headings:
            del ranks[following]
    return ranks
