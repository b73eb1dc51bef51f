"""Words that someone puts in quotation marks, and whether a text really has them."""

from collections.abc import Iterator

from reviewapp.core import lazy
from reviewapp.core.claims import Span
from reviewapp.core.grounding import Locator
from reviewapp.core.lineage.terms import words

_QUOTED = lazy.pattern(r"[\"“„«「]([^\"“”„«»「」]{1,600})[\"”“»」]")
# Fewer words in quotation marks are a term or a scare quote, and not offered as evidence.
_FEWEST_WORDS = 3


def quoted(prose: str) -> Iterator[tuple[Span, str]]:
    for found in _QUOTED.finditer(prose):
        if len(words(found[1])) >= _FEWEST_WORDS:
            yield found.span(), found[1]


def places(quote: str, locator: Locator) -> list[Span]:
    """Empty unless the text has all of it."""
    passages = locator.ground([quote]) if words(quote) else ()
    spans = [each.span for each in passages if each.span]
    return spans if len(spans) == len(passages) else []
