"""Where the sentences of a Markdown text are."""

import re

from reviewapp.core.claims import Span

_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|(?=\s*\Z)|(?=\r?\n\s*[\n#|*-]))", re.DOTALL)


def sentences(text: str) -> list[Span]:
    """The sentences, headings, list items and table rows of `text`, in order."""
    return [match.span() for match in _SENTENCE.finditer(text)]
