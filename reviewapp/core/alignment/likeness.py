"""How alike two units are, counting rare words for more than common ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import chain
from math import log

from rapidfuzz.distance import Indel, Prefix

from reviewapp.core.alignment.revision import Revision

# Words that begin alike count as one. Shorter would join "contract" with "control".
_STEM = 5
# A word in more units than this is no help in finding one of them, and costs time.
_COMMON = 12
# How many units that share rare words with a unit are compared with it in full.
_SHORTLIST = 4
# A rewritten sentence often keeps its first words. More would pair all that begin "However, the".
_OPENING = 0.1


class Likeness:
    def __init__(self, old: Revision, new: Revision) -> None:
        self._old, self._new = old, new
        stems = {token: _stem(token) for token in {*old.tokens, *new.tokens}}
        self.old_stems, self.new_stems = (
            list(map(stems.__getitem__, r.tokens)) for r in (old, new)
        )
        self.old_words, self.new_words = _words(old, self.old_stems), _words(new, self.new_stems)
        spread = Counter(chain(*self.old_words, *self.new_words))
        total = len(old.units) + len(new.units) + 10
        # Whole numbers add up the same in any order, and a set's order differs from run to run.
        by_count = {n: round(100 * log(1 + total / (n + 1))) for n in set(spread.values())}
        self._weights = {word: by_count[count] for word, count in spread.items()} | {"": 0}
        self._old_weights = list(map(self.weight, self.old_words))
        self._new_weights = list(map(self.weight, self.new_words))

    def weight(self, stems: Iterable[str]) -> int:
        return sum(map(self._weights.__getitem__, stems))

    def of(self, i: int, j: int) -> float:
        """From 0 to 1: words shared by both, words of the shorter kept, and letters in order."""
        letters = Indel.normalized_similarity(self._old.keys[i], self._new.keys[j])
        a, b = self._old_weights[i], self._new_weights[j]
        if not (a and b):
            return letters
        shared = self.weight(self.old_words[i] & self.new_words[j])
        # Unrelated sentences in one alphabet have about this share of their letters in order.
        letters = max(0.0, (letters - 0.35) / 0.65)
        score = 0.4 * 2 * shared / (a + b) + 0.3 * shared / min(a, b) + 0.3 * letters
        opening = min(1.0, Prefix.similarity(self._old.keys[i], self._new.keys[j]) / 12)
        return score + (1 - score) * _OPENING * opening

    def shortlist(self, words: frozenset[str], index: dict[str, list[int]]) -> list[int]:
        votes: defaultdict[int, int] = defaultdict(int)
        for word in words:
            for unit in index.get(word, ()):
                votes[unit] += self._weights[word]
        return sorted(votes, key=lambda unit: (-votes[unit], unit))[:_SHORTLIST]


def rare_word_index(words: list[frozenset[str]], units: Iterable[int]) -> dict[str, list[int]]:
    index = defaultdict(list)
    for unit in units:
        for word in words[unit]:
            index[word].append(unit)
    return {word: found for word, found in index.items() if word and len(found) <= _COMMON}


def _stem(token: str) -> str:
    """Nothing for punctuation, and the whole of a number."""
    if token[-1:].isdigit():
        return token
    return token.casefold()[:_STEM].removesuffix("s") if token[:1].isalpha() else ""


def _words(revision: Revision, stems: list[str]) -> list[frozenset[str]]:
    return [frozenset(stems[unit.body : unit.last]) for unit in revision.units]
