"""Every finding a document ever had, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from uuid import UUID

from reviewapp.core.claims import Claim, Passage
from reviewapp.core.ledger import Happened, State, fold
from reviewapp.core.verdict import Weighed
from reviewapp.core.vocabulary import Severity, Source, Status
from reviewapp.core.wording import finding_id
from reviewapp.models import FindingEvent, Pass, Placement, Revision, Sighting
from reviewapp.models.findings import passages_from_json

_CONFIRMED_BY = {Source.CHECK: "a check", Source.MODEL: "the re-check", Source.PERSON: "a person"}
_UNDOABLE = (
    Happened.FIXED,
    Happened.LET_STAND,
    Happened.REOPENED,
    Happened.RATED,
    Happened.RELABELLED,
)


@dataclass(frozen=True)
class Entry:
    """A finding as it stands in one revision."""

    pk: int
    number: int
    state: State
    events: tuple[FindingEvent, ...]  # Oldest first, without those that were undone.
    sightings: tuple[Sighting, ...]  # Oldest first, with those of findings merged into it.
    passages: tuple[Passage, ...]
    aliases: tuple[int, ...] = ()

    @property
    def id(self) -> str:
        return finding_id(self.number)

    @property
    def status(self) -> Status:
        return self.state.status

    @property
    def severity(self) -> Severity:
        return self.state.severity

    @cached_property
    def claim(self) -> Claim:
        """The first wording, so that a writer knows it again. A check's says how things are now."""
        first = self.sightings[0]
        if first.check_name:
            return [each for each in self.sightings if each.check_name][-1].claim
        return first.claim

    @property
    def reported_in(self) -> set[int]:
        """The revisions in which a reviewer, a check or a person saw it."""
        seen = (Happened.OPENED, Happened.REPORTED)
        return {event.revision for event in self.events if event.what in seen}

    @property
    def kind(self) -> str:
        evidence = any(Source(each.source).is_evidence for each in self.sightings)
        return "evidence" if evidence else "opinion"

    @property
    def confirmed_by(self) -> str:
        return _CONFIRMED_BY[self.state.cause.source] if self.status is Status.RESOLVED else ""

    @property
    def decision(self) -> FindingEvent | None:
        """The person's decision that gave it its status, if one did."""
        by_people = (event for event in reversed(self.events) if event.actor_id)
        return next((event for event in by_people if event.as_value() == self.state.cause), None)

    @property
    def undoable(self) -> FindingEvent | None:
        """A person's decision that nothing has followed. A merge is undone by splitting."""
        last = self.events[-1]
        simple = last.what in _UNDOABLE and last.source == Source.PERSON
        alone = sum(each.act == last.act for each in self.events) == 1
        return last if simple and alone else None

    @property
    def weighed(self) -> Weighed:
        sound = any(each.look is None or each.look.sound for each in self.sightings)
        return Weighed(
            self.number,
            self.status,
            self.severity,
            self.claim.title,
            self.kind == "evidence",
            sound,
        )


def entries(revision: Revision, through: Pass | None = None) -> tuple[Entry, ...]:
    """The document's findings, placed in this revision: now, or as a pass left them."""
    histories = _histories(revision.document_id, through)
    states = {pk: fold([each.as_value() for each in events]) for pk, events in histories.items()}
    numbers = {pk: events[0].finding.number for pk, events in histories.items()}
    survivors = _survivors(states, numbers)
    sightings, aliases = defaultdict(list), defaultdict(list)
    for sighting in _sightings(revision.document_id, through):
        if sighting.finding_id in survivors:
            sightings[survivors[sighting.finding_id]].append(sighting)
    for pk, survivor in survivors.items():
        if pk != survivor:
            aliases[survivor].append(numbers[pk])
    places = dict(Placement.objects.filter(revision=revision).values_list("finding_id", "passages"))
    return tuple(
        Entry(
            pk=pk,
            number=numbers[pk],
            # Merging and splitting move sightings, and their ratings go with them.
            state=replace(states[pk], sighted=frozenset(Severity(each.severity) for each in seen)),
            events=tuple(histories[pk]),
            sightings=tuple(seen),
            passages=passages_from_json(places.get(pk, [])),
            aliases=tuple(aliases[pk]),
        )
        for pk, seen in sorted(sightings.items(), key=lambda item: numbers[item[0]])
    )


def newest_event(document_id: UUID) -> int:
    events = FindingEvent.objects.filter(finding__document=document_id)
    return events.order_by("-id").values_list("id", flat=True).first() or 0


def _histories(document_id: UUID, through: Pass | None) -> dict[int, list[FindingEvent]]:
    events = FindingEvent.objects.filter(finding__document=document_id)
    if through:
        events = events.filter(id__lte=through.last_event)
    rows = list(events.select_related("finding").prefetch_related("actor__user"))
    undone = {row.undoes_id for row in rows}
    histories = defaultdict(list)
    for row in rows:
        if row.id not in undone and row.what != Happened.UNDONE:
            histories[row.finding_id].append(row)
    return histories


def _sightings(document_id: UUID, through: Pass | None) -> Iterable[Sighting]:
    rows = Sighting.objects.filter(finding__document=document_id).prefetch_related("look")
    return rows.exclude(review_pass__number__gt=through.number) if through else rows


def _survivors(states: dict[int, State], numbers: dict[int, int]) -> dict[int, int]:
    """For each finding, the one that stands for it after all merges."""
    by_number = {number: pk for pk, number in numbers.items()}
    survivors = {}
    for pk in states:
        survivor = pk
        while (joined := states[survivor].merged_into) is not None:
            survivor = by_number[joined]
        survivors[pk] = survivor
    return survivors
