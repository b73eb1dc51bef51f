"""Finding a reviewer's quotes in the text."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from reviewapp.core.claims import Passage, Span
from reviewapp.core.comparable import Wording
from reviewapp.core.quote_choice import Chooser
from reviewapp.core.quote_search import WordSearch, undecorated, words_of
from reviewapp.core.sentences import sentences

# More highlights than this for one quote help nobody.
MOST_SHOWN = 10
# Occurrences that are looked at. One beyond them cannot be chosen, but the work is bounded.
MOST_FOUND = 200
# Words that one "..." may stand for. Across more, common words would line up by chance.
_LONGEST_ELISION = 120
# Pieces of at least this many words are evidence by themselves, however far apart they are.
_STANDS_ALONE = 3
# Places tried for the later pieces of one quote, which bounds the work on repetitive text.
_MOST_TRIES = 2000

_ELISION = re.compile(r"[\[(] ?(?:\.{3,4}|…|\. \. \.) ?[\])]|\.{3,}|…+|\. \. \.(?: \.)?")
_ITEM_NUMBER = re.compile(r"\A\s*\d{1,3}[.)]\s+(?=\D)")
_ADDRESS = re.compile(r"(?=\S*[/#.:])\S+")
_NEGATION = re.compile(
    r"not|no|never|neither|nor|none|nothing|nobody|cannot|without|\w+n't"
    r"|nicht|nichts|nie|niemals|kein(?:e[mnrs]?)?|ohne|weder|ne|pas|jamais|aucune?|sans|non"
    r"|nunca|ningun[ao]?|ningún|sin|não|niet|geen|nooit|inte|ikke|не|нет|ни|[不没沒未無无非勿]"
)
_NEGATIVE_ENDING = re.compile("ない|ません|なかった|않|없")


class _Piece(NamedTuple):
    """What a quote has between two elisions. Its core runs from its first word to its last."""

    words: list[str]
    before: list[str]
    core: list[str]
    after: list[str]


class _Match(NamedTuple):
    span: Span
    same_punctuation: bool
    same_case: bool


class Locator:
    """Make one for a text, and ask it for every quote."""

    def __init__(self, text: str) -> None:
        self._text = text

    def find(self, quote: str) -> tuple[Span, ...]:
        """Each place with the quote's words and, between them, its punctuation."""
        return tuple(match.span for match in self._matches(quote) if match.same_punctuation)

    def ground(self, quotes: Sequence[str], hint: str = "") -> tuple[Passage, ...]:
        """The passages a finding means, in the order of its quotes; without a span if not found.

        `hint` is what else the finding says. A slip in punctuation is forgiven here, but only when
        the text has nothing closer.
        """
        found = [part for quote in dict.fromkeys(quotes) for part in self._best_places(quote)]
        certain = [places[0] for _, places in found if len(places) == 1]
        passages: list[Passage] = []
        for quote, places in found:
            # A finding that gives one quote twice is about its repetition.
            if len(places) > 1 and quotes.count(quote) < 2:
                places = self._chooser.choose(places, certain, hint)
            shown = [Passage(self._text[a:b], (a, b)) for a, b in places[:MOST_SHOWN]]
            passages += shown or [Passage(quote, None)]
        return tuple(dict.fromkeys(passages))

    @cached_property
    def _search(self) -> WordSearch:
        return WordSearch(self._text)

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self._text)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [start for start, _ in sentences(self._text)]

    def _best_places(self, quote: str) -> list[tuple[str, list[Span]]]:
        matches = self._matches(quote)
        if not matches:
            return self._far_apart(quote) or [(quote, [])]
        best = max(match[1:] for match in matches)
        return [(quote, [match.span for match in matches if match[1:] == best])]

    def _matches(self, quote: str) -> list[_Match]:
        pieces = _pieces(quote)
        return (
            [self._match(pieces, places) for places in self._chains(pieces)]
            or self._literally(quote.strip(), has_words=bool(pieces))
            or self._without_item_number(quote)
        )

    def _without_item_number(self, quote: str) -> list[_Match]:
        """A reviewer may number what the text bullets. Another number there is a misquotation."""
        rest = _ITEM_NUMBER.sub("", quote)
        return [
            match
            for match in (self._matches(rest) if rest != quote else [])
            if re.search(r"(?:\A|\n)\s*[-*+•] +\W*\Z", self._just_before(match.span[0]))
        ]

    def _just_before(self, at: int) -> str:
        return self._text[max(0, at - 12) : at]

    def _literally(self, quote: str, *, has_words: bool) -> list[_Match]:
        """A quote of marks alone, or of a link's address, has no wording to search for."""
        if not quote or _ELISION.fullmatch(quote) or (has_words and not _ADDRESS.fullmatch(quote)):
            return []
        exact = re.finditer(re.escape(quote) + r"(?=[\s)])" * has_words, self._text)
        spans = [match.span() for match in islice(exact, MOST_FOUND)]
        return [_Match(s, True, True) for s in spans if not has_words or self._in_markup(s)]

    def _in_markup(self, span: Span) -> bool:
        first, last = self._search.wording.touching(*span)
        return first >= last

    def _chains(self, pieces: list[_Piece]) -> list[list[Span]]:
        """For each occurrence of a quote, the tightest places of its pieces."""
        if not pieces or any(next(self._search.places(p.words), None) is None for p in pieces[1:]):
            return []
        limit = MOST_FOUND if len(pieces) == 1 else _MOST_TRIES
        chains = [[place] for place in islice(self._search.places(pieces[0].words), limit)]
        for piece in pieces[1:]:
            # Of the chains that reach one place, the last began nearest to it.
            reached = {
                place: chain
                for chain in chains
                for place in islice(self._after(chain[-1], piece, _LONGEST_ELISION), 1)
            }
            chains = [
                [*chain, place]
                for place, chain in reached.items()
                if not self._hides_negation(chain[-1], place)
            ]
        return chains[:MOST_FOUND]

    def _after(self, place: Span, piece: _Piece, reach: int) -> Iterator[Span]:
        return self._search.places(piece.words, place[1], place[1] + reach + len(piece.words))

    def _far_apart(self, quote: str) -> list[tuple[str, list[Span]]]:
        """Reviewers also use "..." to join two distant passages, in either order."""
        pieces = _pieces(quote)
        if len(pieces) < 2 or any(len(piece.words) < _STANDS_ALONE for piece in pieces):
            return []
        found = [list(islice(self._search.places(p.words), MOST_SHOWN)) for p in pieces]
        if not all(found) or any(
            self._hides_negation(left, right)
            for lefts, rights in pairwise(found)
            for left in lefts
            for right in rights
        ):
            return []
        return [
            (quote, [self._match([piece], [place]).span for place in places])
            for piece, places in zip(pieces, found, strict=True)
        ]

    def _hides_negation(self, left: Span, right: Span) -> bool:
        """Whether a "not" is left out of a sentence that is quoted in part."""
        for at, step, stop in ((left[1] - 1, 1, right[0]), (right[0], -1, left[1] - 1)):
            if left[1] > right[0]:
                stop = len(self._search.words) if step > 0 else -1
            sentence, skipped = self._sentence_of(at), []
            for word in range(at + step, stop, step)[:_LONGEST_ELISION]:
                if self._sentence_of(word) != sentence:
                    break
                skipped.append(self._search.words[word])
            if any(map(_NEGATION.fullmatch, skipped)):
                return True
            if _NEGATIVE_ENDING.search("".join(skipped[::step])):
                return True
        return False

    def _sentence_of(self, word: int) -> int:
        return bisect_right(self._sentence_starts, self._search.span((word, word + 1))[0])

    def _match(self, pieces: list[_Piece], places: list[Span]) -> _Match:
        tokens = self._search.wording.tokens
        ranges = [self._search.token_range(place) for place in places]
        ours = [token for a, b in ranges for token in undecorated(tokens[a:b])]
        theirs = [token for piece in pieces for token in undecorated(piece.core)]
        first, last = ranges[0][0], ranges[-1][1]
        for mark in reversed(pieces[0].before):
            first -= first > 0 and tokens[first - 1] == mark
        for mark in pieces[-1].after:
            last += last < len(tokens) and tokens[last] == mark
        alike = list(map(str.casefold, ours)) == list(map(str.casefold, theirs))
        # The first letter says nothing: a quote is often capitalised because it opens a string.
        return _Match(self._search.wording.span(first, last), alike, ours[1:] == theirs[1:])


def _pieces(quote: str) -> list[_Piece]:
    pieces = []
    for part in _ELISION.split(quote):
        tokens = Wording(part).tokens
        if at := [index for index, token in enumerate(tokens) if words_of([token])]:
            first, last = at[0], at[-1] + 1
            pieces.append(
                _Piece(words_of(tokens), tokens[:first], tokens[first:last], tokens[last:])
            )
    return pieces
