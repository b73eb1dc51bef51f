"""One revision's text, with the indexes that lineage looks things up in."""

import re
from bisect import bisect_left, bisect_right
from collections import Counter
from functools import cached_property, lru_cache

from reviewapp.core import lazy
from reviewapp.core.claims import Span
from reviewapp.core.lineage.terms import ENGLISH, phrase, term, words
from reviewapp.core.outline import Outline
from reviewapp.core.sentences import sentences

_NUMBERED_HEADING = lazy.pattern(
    r"^#+ [*_]*(?:[^\W\d_]+ |§ ?)?(\d{1,3}(?:\.\d{1,3})*|[A-Z])\b[.:)]?(.*)", re.MULTILINE
)
_NUMBERED_CLAUSE = lazy.pattern(r"^[-* ]{0,8}(\d{1,3}(?:\.\d{1,3})+)\b\.?(.*)", re.MULTILINE)
# Enough of a clause to tell it from its neighbours, and little enough to survive re-wrapping.
_OPENING_WORDS = 5


class Page:
    def __init__(self, text: str) -> None:
        self.text = text

    def __getitem__(self, span: Span) -> str:
        return self.text[span[0] : span[1]]

    @cached_property
    def sentences(self) -> list[Span]:
        return list(sentences(self.text))

    def sentence_numbers(self, span: Span) -> range:
        first = bisect_right(self.sentences, span[0], key=lambda each: each[1])
        return range(first, bisect_left(self.sentences, span[1], key=lambda each: each[0]))

    def around(self, span: Span) -> Span:
        """The whole sentences that `span` lies in."""
        numbers = self.sentence_numbers(span)
        return (self.sentences[numbers[0]][0], self.sentences[numbers[-1]][1]) if numbers else span

    @cached_property
    def wording(self) -> str:
        return phrase(self.text)

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(words(self.text))

    @cached_property
    def counts(self) -> Counter[str]:
        """How often each term occurs."""
        counts: Counter[str] = Counter()
        for word, count in self._words.items():
            counts[term(word)] += count
        return counts

    @cached_property
    def english(self) -> bool:
        # English prose is about a quarter these words; other languages have next to none.
        return sum(self._words[word] for word in ENGLISH) * 20 >= self._words.total()

    @cached_property
    def labelled(self) -> dict[str, tuple[str, Span]]:
        """The opening words and place of what "section 4" or "Appendix B" would point at."""
        found: dict[str, tuple[str, Span]] = {}
        for pattern in (_NUMBERED_HEADING, _NUMBERED_CLAUSE):
            for match in pattern.finditer(self.text):
                opening = phrase(match[2][:200]).split()[:_OPENING_WORDS]
                found.setdefault(match[1], (" ".join(opening), match.span()))
        return found

    @cached_property
    def openings(self) -> frozenset[str]:
        return frozenset(opening for opening, _ in self.labelled.values())

    @cached_property
    def _outline(self) -> Outline:
        return Outline(self.text)

    def address(self, offset: int) -> str:
        return self._outline.address(offset)


@lru_cache(maxsize=6)
def page_of(text: str) -> Page:
    return Page(text)
