"""What a reviewer's running text amounts to."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.core.drift.signals import Signals, is_well_known_language, signals_in
from reviewapp.core.sentences import sentences
from reviewapp.core.vocabulary import ReplyKind

# Room for a greeting or a one-line description beside "no findings". More words that tell of no
# checking are a summary or an essay.
_ASIDE_WORDS = 30
# One compliment in more words than this is a passing one, in a text about something else.
_WORDS_PER_COMPLIMENT = 60
# "Clear and well written" may go with a plain "no issues". More is a eulogy.
_MOST_APPROVAL = 2


@dataclass(frozen=True)
class Reading:
    """A kind, and the words of the reply that show it best."""

    kind: ReplyKind
    words: str = ""
    unsure: bool = False
    refusal: bool = False


def read_remarks(text: str, *, listed_none: bool) -> Reading:
    """`listed_none` says that the text came with an empty list of findings."""
    said = [signals_in(text[start:end]) for start, end in sentences(text)]
    if fault := _first_fault(said):
        return Reading(ReplyKind.CRITIQUE, fault.text, unsure=not fault.faults)
    if refusal := next((each for each in said if each.refuses), None):
        return Reading(ReplyKind.PROSE, refusal.text, refusal=True)
    known = is_well_known_language(text)
    if not listed_none and not any(each.all_clear for each in said):
        doubt = not known or any(each.faults or each.pinpoints for each in said)
        return drifted(said, unsure=doubt)
    if held_back := _first_reservation(said, known=known):
        return Reading(ReplyKind.CRITIQUE, held_back.text, unsure=True)
    if not _is_plain(said, known=known):
        return drifted(said, unsure=sum(each.drift for each in said) < 2)
    return Reading(ReplyKind.CLEAN, unsure=_aside_words(said) > _ASIDE_WORDS // 3)


def drifted(said: Sequence[Signals], *, unsure: bool) -> Reading:
    """Praise or prose, for words already known to name no fault."""
    praise = sum(each.praise + each.approval / 2 for each in said)
    other = sum(each.wishes + each.digressions for each in said)
    if praise > other and praise * _WORDS_PER_COMPLIMENT >= sum(each.words for each in said):
        warmest = max(said, key=lambda each: 2 * each.praise + each.approval)
        return Reading(ReplyKind.PRAISE, warmest.text, unsure)
    furthest = max(said, key=lambda each: each.wishes + each.digressions, default=None)
    return Reading(ReplyKind.PROSE, furthest.text if furthest else "", unsure)


def _first_fault(said: Sequence[Signals]) -> Signals | None:
    for index, each in enumerate(said):
        # The place is often given in the sentence before or after.
        near = said[max(0, index - 1) : index + 2]
        # A fault that is pinpointed counts however politely it is put.
        if each.faults and 2 * each.faults >= each.drift - each.wishes * each.pinpoints:
            if each.located or any(other.pinpoints or other.faults > 1 for other in near):
                return each
        elif _sets_against(each) or _turns_critical(each):
            return each
    return None


def _sets_against(said: Signals) -> bool:
    """Whether it objects to something exact without a word of blame: "it says 5, but it is 6"."""
    exact = said.pinpoints or said.figures > 1
    weight = said.frictions + said.reservations + (said.pinpoints and said.figures > 1)
    verifies = (said.checking or said.all_clear) and not said.reservations
    return exact and not verifies and weight >= 3 + said.drift


def _turns_critical(said: Signals) -> bool:
    """Whether it is the "however" after the compliments."""
    asks = said.frictions > 1 or (said.frictions and said.hypothetical)
    return bool(said.reservations and said.located and asks and not (said.drift or said.all_clear))


def _first_reservation(said: Sequence[Signals], *, known: bool) -> Signals | None:
    """Beside an all-clear the standard is stricter: any hint of a fault must be heard."""
    # An account of what was checked is full of "no" and "not", and of figures.
    most_frictions = 2 if any(each.checking for each in said) else 1
    for each in said:
        if each.drift:
            continue
        verifies = each.checking or each.all_clear
        compares = each.figures > 1 and ((each.pinpoints and each.frictions) or not known)
        objects = not verifies and (compares or (each.located and each.frictions > most_frictions))
        excepts = each.reservations and (each.located or each.frictions or each.all_clear)
        if each.faults or objects or excepts:
            return each
    return None


def _is_plain(said: Sequence[Signals], *, known: bool) -> bool:
    if any(each.drift or each.faults for each in said):
        return False
    if sum(each.approval for each in said) > _MOST_APPROVAL:
        return False
    # In another language, an account of what was checked cannot be told from an essay.
    return _aside_words(said) <= _ASIDE_WORDS * (1 if known else 2)


def _aside_words(said: Sequence[Signals]) -> int:
    return sum(each.words for each in said if not (each.all_clear or each.checking))
