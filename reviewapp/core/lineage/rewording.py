"""Whether an edit to a finding's own sentence reaches the words that are at fault."""

from enum import IntEnum

from reviewapp.core.lineage.comparison import Difference
from reviewapp.core.lineage.subject import Kind, Subject, pairs_of, pointers
from reviewapp.core.lineage.terms import figures, phrase, term, terms, terms_of, words

# A sentence that gains or loses this many terms says more or less, not the same in other words.
SUBSTANTIAL = 3
# A quote of up to this many terms is itself the fault, not the sentence around it.
_TIGHT_QUOTE = 3
# A unit or a weekday stands within this many words of its figure.
_REACH = 2


class Effect(IntEnum):
    HARMLESS = 0  # The faulty words are in both revisions.
    UNCLEAR = 1  # It may well say the same thing in other words.
    LIKELY = 2
    DECISIVE = 3  # What the finding names is different.


def effect_on(subject: Subject, quote: str, edit: Difference, intact: bool) -> Effect:
    """`intact` means that the edit is to the quote's sentence but outside the quote."""
    if not edit.there_text or _changes_what_is_named(subject, edit):
        return Effect.DECISIVE
    kept = _named_in(subject, quote, edit.pinpoint) & edit.there_terms
    if edit.negated:
        return Effect.LIKELY if edit.pinpoint or not (kept or intact) else Effect.UNCLEAR
    if edit.pinpoint:
        return _effect_of_pinpoint(subject, quote, edit, intact, kept)
    if edit.growth >= SUBSTANTIAL and (not intact or subject.kinds & _CURED_BY_ADDING):
        return Effect.LIKELY if edit.gained & subject.terms else Effect.UNCLEAR
    if intact:
        return Effect.HARMLESS
    named = subject.terms & terms(quote)
    if kept and not named & edit.lost & (subject.names | _beside(edit, figures(kept))):
        return Effect.HARMLESS
    unrelated = not edit.here_terms & edit.there_terms
    says_more = -edit.growth >= SUBSTANTIAL and len(named & edit.lost) > len(named) / 2
    new_figure = figures(edit.lost) & terms(quote)
    return Effect.LIKELY if unrelated or says_more or new_figure else Effect.UNCLEAR


_CURED_BY_ADDING = {Kind.UNDEFINED, Kind.MISSING, Kind.UNSUPPORTED, Kind.VAGUE}


def _changes_what_is_named(subject: Subject, edit: Difference) -> bool:
    if subject.figures & (edit.lost | edit.gained):
        return True
    if subject.pointers & (pointers(edit.here_text) - pointers(edit.there_text)):
        return True
    if Kind.PLACEHOLDER in subject.kinds and edit.here_text.count("[") > edit.there_text.count("["):
        return True
    here, there = phrase(edit.here_text), phrase(edit.there_text)
    gone = any(each in here and each not in there for each in subject.phrases)
    # Vague words are easily swapped for others just as vague.
    return gone and (edit.pinpoint or Kind.VAGUE not in subject.kinds)


def _named_in(subject: Subject, quote: str, loosely: bool) -> frozenset[str]:
    """The terms of the quote that the finding singles out."""
    wording = phrase(quote)
    named = subject.figures | subject.names | terms(" ".join(subject.pointers & pointers(quote)))
    named |= terms(" ".join(each for each in subject.phrases if each in wording))
    if loosely:
        named |= subject.title.union(*(subject.pairs & pairs_of(words(quote))))
    return named & terms(quote)


def _effect_of_pinpoint(
    subject: Subject, quote: str, edit: Difference, intact: bool, kept: frozenset[str]
) -> Effect:
    changed = terms_of(edit.lost_words + edit.gained_words)
    if changed & subject.terms:
        return Effect.UNCLEAR if intact else Effect.LIKELY
    if intact:
        return Effect.HARMLESS
    if Kind.SPELLING in subject.kinds and not subject.phrases:
        return Effect.LIKELY
    if len(terms(quote)) <= _TIGHT_QUOTE or changed & _beside(edit, figures(kept)):
        return Effect.LIKELY if changed or not kept else Effect.UNCLEAR
    if kept and not subject.title_kinds & {Kind.VAGUE, Kind.UNSUPPORTED, Kind.REPEAT}:
        return Effect.HARMLESS
    return Effect.LIKELY if figures(changed) or not changed else Effect.UNCLEAR


def _beside(edit: Difference, anchors: frozenset[str]) -> frozenset[str]:
    said = edit.here_words
    places = (at for at, word in enumerate(said) if term(word) in anchors)
    return terms_of(word for at in places for word in said[max(0, at - _REACH) : at + _REACH])
