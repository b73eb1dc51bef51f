"""Searching a text for runs of words, whatever their case, spacing and marks."""

import re
import sys
from collections.abc import Iterator
from itertools import compress

from reviewapp.core.claims import Span
from reviewapp.core.comparable import Wording

# Marks that a quote may add or lose: flattening a list or a heading leaves them in odd places.
_DECORATION = frozenset("'\"-#>+_[]^「」『』")
_PUNCTUATION = frozenset([*".,;:!?()。、¿¡", "..."])
_NOT_WORDS = _DECORATION | _PUNCTUATION
_DIGIT_GROUP = re.compile(r"\d[ \u00a0\u202f\u2009'’]\d{3}(?!\d)|\d[:/]\d")


def words_of(tokens: list[str]) -> list[str]:
    return [token.casefold() for token in tokens if token not in _NOT_WORDS]


def undecorated(tokens: list[str]) -> list[str]:
    """Words and punctuation. A sign between numbers says something, and is kept."""
    return [
        token
        for at, token in enumerate(tokens)
        if token not in _DECORATION or (token in "-+>" and _between_numbers(tokens, at))
    ]


def _between_numbers(tokens: list[str], at: int) -> bool:
    return 0 < at < len(tokens) - 1 and tokens[at - 1].isdigit() and tokens[at + 1].isdigit()


class WordSearch:
    """Each word is coded as one character, so that a search is one `str.find` and ends on words."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.wording = Wording(text)
        tokens = self.wording.tokens
        is_word = [token not in _NOT_WORDS for token in tokens]
        self._token_at = list(compress(range(len(tokens)), is_word))
        self.words = list(map(str.casefold, compress(tokens, is_word)))
        numbers = range(1, sys.maxunicode)
        self._codes = dict(zip(dict.fromkeys(self.words), map(chr, numbers), strict=False))
        self._coded = "".join([self._codes.get(word, "\0") for word in self.words])

    def places(self, words: list[str], start: int = 0, stop: int | None = None) -> Iterator[Span]:
        """The ranges of words, from word `start` to word `stop`, that spell `words`."""
        if not words or not all(word in self._codes for word in words):
            return
        wanted = "".join(map(self._codes.__getitem__, words))
        while (at := self._coded.find(wanted, start, stop)) >= 0:
            start = at + len(wanted)
            if not self._cuts_a_number(at, start):
                yield at, start

    def token_range(self, place: Span) -> Span:
        return self._token_at[place[0]], self._token_at[place[1] - 1] + 1

    def span(self, place: Span) -> Span:
        return self.wording.span(*self.token_range(place))

    def _cuts_a_number(self, first: int, last: int) -> bool:
        """Whether the place begins or ends within "30 000", "9:30" or "1/2"."""
        start, end = self.span((first, last))
        return bool(
            (start >= 2 and _DIGIT_GROUP.match(self._text, start - 2))
            or _DIGIT_GROUP.match(self._text, end - 1)
        )
