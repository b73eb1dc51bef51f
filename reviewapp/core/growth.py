"""Two signs that revising has stopped helping: the text swells, or its edits undo each other."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.core import lazy
from reviewapp.core.comparable import UNSPACED
from reviewapp.core.sentences import sentences
from reviewapp.core.wording import counted, shortened, spaced

# Mending faults seldom adds this much. Lower would also warn of a section that was asked for.
SHARE = 0.2
# Words. One needed sentence is a large share of a short note, and is no sign of anything.
FEWEST_ADDED = 40
# Shorter sentences ("Yes.", "See below.") come and go by chance.
_SHORTEST_SENTENCE = 3
_QUOTED = 80

# Scripts without spaces have about two characters to a word.
_WORD = lazy.pattern(rf"[{UNSPACED}]{{1,2}}|[^\W_{UNSPACED}][^\s{UNSPACED}]*")


@dataclass(frozen=True)
class Reversal:
    """A sentence of the last text. Both numbers are places in the list of texts."""

    sentence: str
    was_in: int  # The latest text that had it before it went.
    back_in: int


def length(text: str) -> int:
    """In words, without Markdown's marks."""
    return sum(1 for _ in _WORD.finditer(text))


def growth(first_text: str, text: str) -> float:
    """0.25 for a quarter longer. Negative for shorter."""
    first = length(first_text)
    return (length(text) - first) / max(first, 1)


def grown(first_text: str, text: str, share: float = SHARE, *, fewest: int = 0) -> bool:
    """Whether it is longer by more than this share, and by at least `fewest` words."""
    first = length(first_text)
    added = length(text) - first
    return added > share * first and added >= fewest


def reversals(texts: Sequence[str]) -> list[Reversal]:
    """The sentences that were changed or cut, and that the last text is the first to have again."""
    if len(texts) < 3:
        return []
    last = len(texts) - 1
    *earlier, before, now = map(_sentences, texts)
    # A sentence that was only joined to its neighbour, or cut from it, never went away.
    flat = spaced(texts[-2])
    was_in = {sentence: at for at, each in enumerate(earlier) for sentence in each}
    back = (each for each in now if each in was_in and each not in before)
    return [Reversal(each, was_in[each], last) for each in back if each not in flat]


def growth_warning(first_text: str, text: str, first_number: int) -> str:
    if not grown(first_text, text, fewest=FEWEST_ADDED):
        return ""
    return (
        f"The text is {growth(first_text, text):.0%} longer than revision {first_number}. "
        "Answering findings by adding words gives the next review more to find: see what can go."
    )


def reversal_warning(found: Sequence[Reversal], numbers: Sequence[int]) -> str:
    """`numbers` are those of the revisions whose texts were compared."""
    if not found:
        return ""
    first = found[0]
    return (
        f"Revision {numbers[first.back_in]} changes {counted(len(found), 'sentence')} back to an "
        f"earlier wording{', such as' if found[1:] else ':'} "
        f"“{shortened(first.sentence, _QUOTED)}” (revision {numbers[first.was_in]}). "
        "Choose one wording, and let it stand."
    )


def _sentences(text: str) -> dict[str, None]:
    flat = (spaced(text[start:end]) for start, end in sentences(text))
    return dict.fromkeys(each for each in flat if length(each) >= _SHORTEST_SENTENCE)
