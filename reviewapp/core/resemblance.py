"""Whether two texts are versions of one document, from a small sketch of each."""

import heapq
from collections.abc import Sequence
from zlib import crc32

from reviewapp.core import lazy
from reviewapp.core.comparable import comparable

# The smallest hashes of a text's runs of words. More would sharpen the estimate, now good to
# about a tenth, and make every revision's row larger.
_SKETCH = 128
_RUN = 3
# Scripts without spaces count by the character.
_WORD = lazy.pattern(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|\w+")
# A heavy rewrite keeps more of its runs than this; two texts on one subject share fewer.
_UNRELATED = 0.04
# Documents made from one template can share this much too, so it is only ever offered.
_A_VERSION = 0.4
# With fewer runs, as in a slogan, rewriting every word is an ordinary edit.
_ENOUGH_TO_TELL = 40


def sketch(text: str) -> list[int]:
    words = _WORD.findall(comparable(text).casefold())
    runs = (" ".join(words[at : at + _RUN]) for at in range(max(1, len(words) - _RUN + 1)))
    return heapq.nsmallest(_SKETCH, {crc32(run.encode()) for run in runs})


def shared(one: Sequence[int], other: Sequence[int]) -> float:
    """The estimated share of their runs of words that both texts have."""
    both = set(one) & set(other)
    sample = heapq.nsmallest(_SKETCH, {*one, *other})
    return sum(each in both for each in sample) / max(1, len(sample))


def is_version(one: Sequence[int], other: Sequence[int]) -> bool:
    return shared(one, other) >= _A_VERSION


def is_unrelated(one: Sequence[int], other: Sequence[int]) -> bool:
    return max(len(one), len(other)) >= _ENOUGH_TO_TELL and shared(one, other) < _UNRELATED
