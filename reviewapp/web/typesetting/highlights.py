"""Passages that may overlap, cut into stretches that don't."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from html import escape
from itertools import groupby

from reviewapp.core.claims import Span


class Tone(StrEnum):
    """Loudest first: where passages overlap, the loudest shows."""

    OPEN = "open"
    UNSURE = "unsure"
    QUIET = "quiet"


@dataclass(frozen=True)
class Highlight:
    span: Span
    finding: str
    tone: Tone = Tone.OPEN


class Highlighter:
    def __init__(self, highlights: Sequence[Highlight]) -> None:
        changes: defaultdict[int, Counter[tuple[str, Tone]]] = defaultdict(Counter)
        for each in highlights:
            changes[each.span[0]][each.finding, each.tone] += 1
            changes[each.span[1]][each.finding, each.tone] -= 1
        self._edges = sorted(changes)
        self._tags = [""]  # The opening tag of the stretch that ends at each edge.
        active: Counter[tuple[str, Tone]] = Counter()
        for edge in self._edges:
            active += changes[edge]
            self._tags.append(_opening_tag(list(active)))

    def html(self, text: str, offsets: Sequence[int]) -> str:
        """`offsets` has the place in the source of each character of `text`, and never falls."""
        if not offsets:
            return escape(text)
        if self._stretch(offsets[0]) == self._stretch(offsets[-1]):
            return self._marked(text, self._stretch(offsets[0]))
        parts, start = [], 0
        for stretch, group in groupby(offsets, self._stretch):
            end = start + len(list(group))
            parts.append(self._marked(text[start:end], stretch))
            start = end
        return "".join(parts) + escape(text[start:])

    def _stretch(self, offset: int) -> int:
        return bisect_right(self._edges, offset)

    def _marked(self, text: str, stretch: int) -> str:
        tag = self._tags[stretch]
        return f"{tag}{escape(text)}</mark>" if tag else escape(text)


def _opening_tag(active: Sequence[tuple[str, Tone]]) -> str:
    if not active:
        return ""
    tone = min((tone for _, tone in active), key=list(Tone).index)
    findings = escape(" ".join(finding for finding, _ in active))
    return f'<mark data-findings="{findings}" data-tone="{tone}">'
