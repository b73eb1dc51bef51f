"""Splices shown in their sentences."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.core.alignment import Op, word_diff
from reviewapp.core.outline import Outline
from reviewapp.core.sentences import sentences
from reviewapp.core.splices import Splice

# Characters on each side. Text with no full stops would otherwise be shown whole, many times over.
_MOST_CONTEXT = 300


@dataclass(frozen=True)
class Redline:
    address: str
    runs: Sequence[tuple[Op, str]]
    splice: Splice


class Redliner:
    def __init__(self, text: str) -> None:
        self._text, self._outline = text, Outline(text)
        self._sentences = sentences(text) or [(0, len(text))]
        self._starts = [start for start, _ in self._sentences]

    def __call__(self, splice: Splice) -> Redline:
        start = max(self._sentence_at(splice.start)[0], splice.start - _MOST_CONTEXT)
        last = self._sentence_at(max(splice.start, splice.end - 1))
        end = min(last[1], splice.end + _MOST_CONTEXT)
        runs = [
            (Op.EQUAL, self._text[start : splice.start]),
            *word_diff(splice.old, splice.new),
            (Op.EQUAL, self._text[splice.end : end]),
        ]
        return Redline(self._outline.address(splice.start), runs, splice)

    def _sentence_at(self, offset: int) -> tuple[int, int]:
        return self._sentences[max(0, bisect_right(self._starts, offset) - 1)]
