"""Move passages from one revision to another."""

from collections.abc import Iterable

from reviewapp.core.alignment import Alignment
from reviewapp.core.claims import Passage


def carry(passages: Iterable[Passage], alignment: Alignment, new_text: str) -> tuple[Passage, ...]:
    """A passage that was split becomes several. One that is gone keeps its last wording."""
    carried: list[Passage] = []
    for passage in passages:
        spans = alignment.follow(*passage.span).spans if passage.span else ()
        found = [Passage(new_text[start:end], (start, end)) for start, end in spans]
        carried += found or [Passage(passage.text, None)]
    return tuple(dict.fromkeys(carried))
