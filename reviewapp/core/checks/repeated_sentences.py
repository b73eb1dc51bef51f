"""The same sentence twice, as a slip of copying and pasting leaves it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from reviewapp.core import lazy
from reviewapp.core.checks.values import Fault
from reviewapp.core.code_spans import MASK
from reviewapp.core.outline import Outline
from reviewapp.core.wording import shortened

# Short sentences recur by chance or for effect, and so need to stand side by side.
_WORDS_SIDE_BY_SIDE = 5
_WORDS_IN_ONE_PART = 10
# More copies than this are a refrain or a standard notice.
_MOST_COPIES = 3
_CLOSED = lazy.pattern(r"[.!?][\"'”’») ]*$")


def repeated_sentences(outline: Outline) -> Iterator[Fault]:
    """Parallel sections repeat sentences on purpose, so copies in different parts pass."""
    spans = outline.sentences
    copies: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, (start, end) in enumerate(spans):
        sentence = outline.plain[start:end]
        if MASK not in sentence and _CLOSED.search(sentence[-8:]):
            words = re.findall(r"\w+", sentence.casefold())
            # A clause's number is not part of what it says.
            first = next((at for at, word in enumerate(words) if not word.isdigit()), 0)
            numbered = re.match(r" *\d+(?:\.\d+)+ | *\d+ ?[.)] ", sentence)
            copies[tuple(words[first if numbered else 0 :])].append(index)
    for wording, places in copies.items():
        for one, other in pairwise(places):
            beside = other == one + 1 and _same_place(outline, spans[one][0], spans[other][0])
            near = len(places) <= _MOST_COPIES and (
                outline.part_at(spans[one][0]) is outline.part_at(spans[other][0])
            )
            if (beside or near) and len(wording) >= (
                _WORDS_SIDE_BY_SIDE if beside else _WORDS_IN_ONE_PART
            ):
                title = f"Repeated sentence: “{shortened(outline.plain[slice(*spans[one])], 60)}”"
                why = "The same sentence stands twice, word for word. Delete one."
                for index in (one, other):
                    yield Fault(" ".join(wording), title, why, spans[index])


def _same_place(outline: Outline, one: int, other: int) -> bool:
    """Whether no heading, table or code stands between two sentences that follow each other."""
    between = outline.prose[one:other]
    return not re.search(rf"{MASK}|^ *(?:[#|]|[-=~]{{3}})", between, re.MULTILINE)
