"""Pairing the units that were reworded, split or merged."""

from collections import Counter
from collections.abc import Iterator
from functools import cache

from reviewapp.core.alignment.likeness import Likeness, rare_word_index
from reviewapp.core.alignment.pairing import Pair, Pairing, runs
from reviewapp.core.alignment.revision import LONGEST_UNIT
from reviewapp.core.alignment.unchanged import pair_recut

# The likeness a pair needs when none, one or both of its sides border on the same paired text, and
# when it is all there is between them. The surest pairs are made first, and give the others their
# bearings. Lower values follow freer rewrites, and take more new sentences for old ones.
_ROUNDS = ((0.75, 0.7, 0.7, 0.7), (0.5, 0.4, 0.4, 0.4), (0.42, 0.27, 0.2, 0.1))
# The share of a unit's words that must fill a lack in the pair beside it to be a part of that pair,
# after each round. Lower finds looser splits, and takes in more unrelated neighbours.
_PART = (0.7, 0.5, 0.4)
# Place decides between equals, but must count for less than the one word that tells twins apart.
_PLACE_BONUS = 0.01
# How many units either side of its expected place a unit is looked for.
_REACH = 5
# Sentences this alike are made on one pattern, and differ in a name or a number.
_TWIN = 0.6
# A pair stops growing here, which bounds the word diff inside it.
_LARGEST_PAIR = 3 * LONGEST_UNIT


class Rewording:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing
        self._likeness = Likeness(pairing.old, pairing.new)
        self._score = cache(self._likeness.of)

    def pair(self) -> None:
        self._undo_false_moves()
        distant = list(self._distant())
        for needed, part in zip(_ROUNDS, _PART, strict=True):
            self._round(distant, needed)
            pair_recut(self._pairing)
            for pair in self._pairing.pairs():
                grown: Pair | None = pair
                while grown:
                    grown = self._take_in_neighbour(grown, part)

    def _undo_false_moves(self) -> None:
        """When one clause goes from 30 to 45 days and its twin from 45 to 60, nothing moved."""
        pairing = self._pairing
        for pair in pairing.pairs():
            i, j = pair.old.start, pair.new.start
            before_old = pairing.of_old[i - 1] if i else pairing.head
            before_new = pairing.of_new[j - 1] if j else pairing.head
            if not (before_old and before_new) or len(pair.old) + len(pair.new) > 2:
                continue
            x, y = before_new.old.stop, before_old.new.stop
            if pairing.free(x, y) and min(self._score(i, y), self._score(x, j)) >= _TWIN:
                pairing.join_one(i, y)
                pairing.join_one(x, j)

    def _distant(self) -> Iterator[tuple[int, int]]:
        """Candidates from anywhere, less those that are as like another old sentence."""
        pairing, likeness = self._pairing, self._likeness
        in_new = rare_word_index(likeness.new_words, pairing.free_new())
        in_old = rare_word_index(likeness.old_words, range(len(pairing.of_old)))
        rivals = cache(lambda j: likeness.shortlist(likeness.new_words[j], in_old))
        for i in pairing.free_old():
            for j in likeness.shortlist(likeness.old_words[i], in_new):
                score = self._score(i, j)
                if score >= _ROUNDS[-1][0] and not any(
                    pairing.of_old[x] and self._score(x, j) >= max(_TWIN, score - 0.05)
                    for x in rivals(j)
                ):
                    yield i, j

    def _round(self, distant: list[tuple[int, int]], needed: tuple[float, ...]) -> None:
        pairing = self._pairing
        candidates = {(i, j): (0, 0) for i, j in distant if pairing.free(i, j)}
        candidates.update(self._nearby())
        ranked = []
        for (i, j), (bearings, offset) in candidates.items():
            score = self._score(i, j)
            renamed = bearings == 3 and needed is _ROUNDS[-1] and self._both_headings(i, j)
            if score >= needed[bearings] or renamed:
                ranked.append((-score - _PLACE_BONUS * bearings, offset, i, j))
        for _, _, i, j in sorted(ranked):
            if pairing.free(i, j):
                pairing.join_one(i, j)

    def _both_headings(self, i: int, j: int) -> bool:
        return self._pairing.old.units[i].heading and self._pairing.new.units[j].heading

    def _nearby(self) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
        """Candidates beside the same paired text, with their bearings and how far out they are."""
        pairing = self._pairing
        new_runs = runs(pairing.free_new())
        starting, stopping = {r.start: r for r in new_runs}, {r.stop: r for r in new_runs}
        for run in runs(pairing.free_old()):
            before, after = pairing.at_old(run.start - 1), pairing.at_old(run.stop)
            ahead, behind = starting.get(before.new.stop), stopping.get(after.new.start)
            for other, backwards in ((behind, True), (ahead, False)):
                if not other:
                    continue
                bearings = 1 if ahead != behind else 3 if len(run) == len(other) == 1 else 2
                shift = other.stop - run.stop if backwards else other.start - run.start
                for i in run:
                    low, high = i + shift - _REACH, i + shift + _REACH + 1
                    for j in range(max(low, other.start), min(high, other.stop)):
                        yield (i, j), (bearings, abs(j - i - shift))

    def _take_in_neighbour(self, pair: Pair, needed: float) -> Pair | None:
        """Grow a pair by the free unit beside it that best supplies what its other side has."""
        pairing, old, new = self._pairing, pair.old, pair.new
        olds = list(filter(pairing.old_is_free, (old.start - 1, old.stop)))
        news = list(filter(pairing.new_is_free, (new.start - 1, new.stop)))
        if not (olds or news):
            return None
        a = self._likeness.old_stems[slice(*pairing.old.token_range(old))]
        b = self._likeness.new_stems[slice(*pairing.new.token_range(new))]
        if a == b or max(len(a), len(b)) > _LARGEST_PAIR:
            return None
        had, has = Counter(a), Counter(b)
        options = [
            (self._supplies(self._likeness.old_words[i], has, had), _with(old, i), new)
            for i in olds
        ] + [
            (self._supplies(self._likeness.new_words[j], had, has), old, _with(new, j))
            for j in news
        ]
        share, old, new = max(options, key=lambda option: option[0])
        return pairing.join(old, new) if share >= needed else None

    def _supplies(self, words: frozenset[str], wanted: Counter[str], held: Counter[str]) -> float:
        lacking = (word for word in words if wanted.get(word, 0) > held.get(word, 0))
        return self._likeness.weight(lacking) / max(1, self._likeness.weight(words))


def _with(units: range, unit: int) -> range:
    return range(min(units.start, unit), max(units.stop, unit + 1))
