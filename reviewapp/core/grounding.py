"""Finding a reviewer's quotes in the text."""

import re
from collections.abc import Sequence

from reviewapp.core.claims import Passage, Span


class Locator:
    def __init__(self, text: str) -> None:
        self._text = text

    def find(self, quote: str) -> tuple[Span, ...]:
        if not quote.split():
            return ()
        pattern = r"\s+".join(map(re.escape, quote.split()))
        found = re.finditer(rf"(?<!\w){pattern}(?!\w)", self._text, re.IGNORECASE)
        return tuple(match.span() for match in found)

    def ground(self, quotes: Sequence[str], hint: str = "") -> tuple[Passage, ...]:
        passages: list[Passage] = []
        for quote in quotes:
            found = [Passage(self._text[a:b], (a, b)) for a, b in self.find(quote)[:10]]
            passages += found or [Passage(quote, None)]
        return tuple(passages)
