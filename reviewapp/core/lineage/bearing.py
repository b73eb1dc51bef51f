"""Which edit, if any, bears on a finding.

The finding is true "here". The question is whether it may be untrue "there", which is a later
revision when looking for a fix and an earlier one when looking for an origin.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reviewapp.core.alignment import Fate
from reviewapp.core.claims import Passage, Span
from reviewapp.core.lineage.comparison import Comparison, Difference, same_wording
from reviewapp.core.lineage.elsewhere import distant_edits, reordering, retargeting, supplied
from reviewapp.core.lineage.rewording import Effect, effect_on
from reviewapp.core.lineage.subject import Kind, Subject
from reviewapp.core.lineage.sums import addends
from reviewapp.core.lineage.terms import phrase


@dataclass(frozen=True)
class Bearing:
    difference: Difference
    effect: Effect
    own: bool = False  # The edit is to one of the finding's passages.
    moved: bool = False  # The words are the same, and their order or number is not.


def bearings(subject: Subject, passages: Sequence[Passage], edits: Comparison) -> list[Bearing]:
    """The edits to a finding's passages and those elsewhere that concern it, weightiest first."""
    if edits.here.text == edits.there.text:
        return []
    spans = [passage.span for passage in passages if passage.span]
    found = list(_own(subject, spans, edits))
    judged = {each.difference for each in found}
    for difference in (*reordering(subject, spans, edits), *retargeting(subject, spans, edits)):
        found.append(Bearing(difference, Effect.DECISIVE, moved=True))
    distant = dict.fromkeys(addends(subject, spans, edits), Effect.LIKELY)
    for each, effect in (*distant_edits(subject, spans, edits), *supplied(subject, spans, edits)):
        distant[each] = max(effect, distant.get(each, effect))
    found += (Bearing(each, effect) for each, effect in distant.items() if each not in judged)
    return sorted(found, key=lambda each: -each.effect)


def unsettling(subject: Subject, passages: Sequence[Passage], edits: Comparison) -> list[Bearing]:
    return [each for each in bearings(subject, passages, edits) if each.effect > Effect.HARMLESS]


def _own(subject: Subject, spans: list[Span], edits: Comparison) -> Iterator[Bearing]:
    copies: dict[str, list[list[Bearing]]] = defaultdict(list)
    for span in spans:
        copies[phrase(edits.here[span])].append(list(_at(subject, span, edits)))
    for group in copies.values():
        # A fault that stands in several places lasts as long as one of them does, unless the
        # fault is that there are several.
        lasts = Kind.REPEAT not in subject.title_kinds and any(
            all(each.effect is Effect.HARMLESS for each in copy) for copy in group
        )
        for each in (each for copy in group for each in copy):
            yield Bearing(each.difference, Effect.HARMLESS, own=True) if lasts else each


def _at(subject: Subject, span: Span, edits: Comparison) -> Iterator[Bearing]:
    nearby = edits.at(span)
    if not nearby:
        return
    followed = edits.alignment.follow(*span)
    if followed.spans:
        # An edit may cover several sentences, and only the finding's own are to be judged.
        wholes = sorted({edits.there.around(each) for each in followed.spans})
        here = edits.here.around(span)
        there_text = " ".join(edits.there[each] for each in wholes)
        nearby = [Difference(here, (wholes[0][0], wholes[-1][1]), edits.here[here], there_text)]
    for each in nearby:
        if not same_wording(each.here_text, each.there_text):
            intact = followed.fate is Fate.UNCHANGED
            yield Bearing(each, effect_on(subject, edits.here[span], each, intact), own=True)
