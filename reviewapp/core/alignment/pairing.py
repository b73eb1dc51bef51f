"""The record of which old units became which new ones, while it is being worked out."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.core.alignment.revision import Revision


@dataclass(eq=False, slots=True)
class Pair:
    """Neighbouring old units and the neighbouring new units they became."""

    old: range
    new: range


class Pairing:
    def __init__(self, old: Revision, new: Revision) -> None:
        self.old, self.new = old, new
        self.of_old: list[Pair | None] = [None] * len(old.units)
        self.of_new: list[Pair | None] = [None] * len(new.units)
        # Empty pairs at both ends, so that the first and last units have a neighbour too.
        self.head = Pair(range(0), range(0))
        ends = len(old.units), len(new.units)
        self.tail = Pair(range(ends[0], ends[0]), range(ends[1], ends[1]))

    def join(self, old: range, new: range) -> Pair:
        pair = Pair(old, new)
        self.of_old[old.start : old.stop] = [pair] * len(old)
        self.of_new[new.start : new.stop] = [pair] * len(new)
        return pair

    def join_one(self, i: int, j: int) -> Pair:
        pair = self.of_old[i] = self.of_new[j] = Pair(range(i, i + 1), range(j, j + 1))
        return pair

    def at_old(self, i: int) -> Pair:
        """The pair of a unit that has one, or the end of the text that `i` lies beyond."""
        return self._at(self.of_old, i)

    def at_new(self, j: int) -> Pair:
        return self._at(self.of_new, j)

    def _at(self, pairs: list[Pair | None], unit: int) -> Pair:
        pair = self.head if unit < 0 else self.tail if unit >= len(pairs) else pairs[unit]
        assert pair
        return pair

    def old_is_free(self, i: int) -> bool:
        return 0 <= i < len(self.of_old) and self.of_old[i] is None

    def new_is_free(self, j: int) -> bool:
        return 0 <= j < len(self.of_new) and self.of_new[j] is None

    def free(self, i: int, j: int) -> bool:
        return self.old_is_free(i) and self.new_is_free(j)

    def free_old(self) -> list[int]:
        return [i for i, pair in enumerate(self.of_old) if pair is None]

    def free_new(self) -> list[int]:
        return [j for j, pair in enumerate(self.of_new) if pair is None]

    def pairs(self) -> list[Pair]:
        """Every pair, in the order of the old text."""
        return [pair for i, pair in enumerate(self.of_old) if pair and pair.old.start == i]


def in_order(pairs: Sequence[Pair]) -> list[Pair]:
    """The most pairs that kept their order. The others are what moved."""
    ends: list[int] = []
    tips: list[int] = []
    previous = []
    for index, pair in enumerate(pairs):
        length = bisect_left(ends, pair.new.start)
        previous.append(tips[length - 1] if length else -1)
        ends[length : length + 1], tips[length : length + 1] = [pair.new.start], [index]
    kept, index = [], tips[-1] if tips else -1
    while index >= 0:
        kept.append(pairs[index])
        index = previous[index]
    return kept[::-1]


def runs(units: Sequence[int]) -> list[range]:
    """Ascending numbers, gathered into unbroken ranges."""
    found: list[range] = []
    for unit in units:
        start = found.pop().start if found and found[-1].stop == unit else unit
        found.append(range(start, unit + 1))
    return found
