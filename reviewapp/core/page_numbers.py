"""Which page of a PDF a place in its text came from."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from reviewapp.core import lazy

_NOTE = lazy.pattern(r"(\[\^[0-9]+\]): ")


def page_at(text: str, page_starts: Sequence[int], offset: int) -> int:
    """Counted from one, or nought where there are no pages.

    Footnotes are gathered at the end of the text, but each was on the page that cites it.
    """
    if page_starts and (note := _NOTE.match(text, text.rfind("\n", 0, offset) + 1)):
        citation = re.search(rf"(?<!\\){re.escape(note[1])}", text)
        offset = citation.start() if citation else offset
    return bisect_right(page_starts, offset)
