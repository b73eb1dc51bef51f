"""Every finding a document ever had, in a fixed number of queries."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any
from uuid import UUID

from reviewapp.core.claims import Claim, Passage
from reviewapp.core.ledger import Happened, State
from reviewapp.core.verdict import Weighed
from reviewapp.core.vocabulary import Severity, Source, Status
from reviewapp.core.wording import finding_id
from reviewapp.models import (
    Finding,
    FindingEvent,
    Look,
    Member,
    Pass,
    Placement,
    Revision,
    Sighting,
)
from reviewapp.models.findings import passages_from_json
from reviewapp.queries import ledger_rows
from reviewapp.queries.ledger_rows import EVENT_COLUMNS, SIGHTING_COLUMNS, Row

_CONFIRMED_BY = {Source.CHECK: "a check", Source.MODEL: "the re-check", Source.PERSON: "a person"}
_EVIDENCE = {source for source in Source if source.is_evidence}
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
    aliases: tuple[int, ...]
    assignee: Member | None
    # All read together, so that an entry makes no query and never mixes two moments.
    _events: tuple[Row, ...]
    _sightings: tuple[Row, ...] = field(hash=False)
    _passages: list[dict[str, Any]] = field(hash=False)
    _members: Mapping[int, Member] = field(compare=False, repr=False)
    _looks: Mapping[int, Look] = field(compare=False, repr=False)

    @cached_property
    def events(self) -> tuple[FindingEvent, ...]:
        """Oldest first, without those that were undone."""
        return tuple(ledger_rows.event_of(row, self._members) for row in self._events)

    @cached_property
    def sightings(self) -> tuple[Sighting, ...]:
        """Oldest first, with those of findings merged into it."""
        return tuple(ledger_rows.sighting_of(row, self._looks) for row in self._sightings)

    @cached_property
    def passages(self) -> tuple[Passage, ...]:
        return passages_from_json(self._passages)

    @property
    def id(self) -> str:
        return finding_id(self.number)

    @property
    def numbers(self) -> tuple[int, ...]:
        """Its own, then those of the findings that were merged into it."""
        return (self.number, *self.aliases)

    @property
    def status(self) -> Status:
        return self.state.status

    @cached_property
    def severity(self) -> Severity:
        return self.state.severity

    @cached_property
    def claim(self) -> Claim:
        return ledger_rows.sighting_of(self._wording, self._looks).claim

    @property
    def _wording(self) -> Row:
        """The first wording, so that a writer knows it again. A check's says how things are now."""
        first = self._sightings[0]
        if first.check_name:
            return [each for each in self._sightings if each.check_name][-1]
        return first

    @property
    def other_titles(self) -> list[str]:
        """What else it was called, latest first: a wrong link must not hide a complaint."""
        titles = (each.title for each in reversed(self.sightings) if not each.check_name)
        return [title for title in dict.fromkeys(titles) if title != self.claim.title][:3]

    @property
    def reported_in(self) -> set[int]:
        """The revisions in which a reviewer, a check or a person saw it."""
        seen = (Happened.OPENED, Happened.REPORTED)
        return {event.revision for event in self._events if event.what in seen}

    @property
    def kind(self) -> str:
        evidence = any(each.source in _EVIDENCE for each in self._sightings)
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

    @cached_property
    def weighed(self) -> Weighed:
        sound = any(not row.look_id or self._looks[row.look_id].sound for row in self._sightings)
        title, is_evidence = self._wording.title, self.kind == "evidence"
        return Weighed(self.number, self.status, self.severity, title, is_evidence, sound)


def entries(
    revision: Revision, through: Pass | None = None, *, only: Collection[int] | None = None
) -> tuple[Entry, ...]:
    """The document's findings, placed in this revision: now, or as a pass left them.

    `only` keeps to these numbers. With each finding it must have all its aliases.
    """
    whose: dict[str, Any] = {"finding__document": revision.document_id}
    if only is not None:
        whose["finding__number__in"] = only
    histories, reports = _histories(whose, through), _sightings(whose, through)
    placed = Placement.objects.filter(revision=revision, **whose)
    return _folded(histories, reports, dict(placed.values_list("finding_id", "passages")), {})


def unplaced_entries(documents: Collection[UUID]) -> dict[UUID, list[Entry]]:
    """The findings of several documents together, without their passages."""
    whose = {"finding__document__in": documents}
    histories, reports = _histories(whose, None), _sightings(whose, None)
    document_of = dict(Finding.objects.filter(document__in=documents).values_list("pk", "document"))
    found: dict[UUID, list[Entry]] = {each: [] for each in documents}
    for entry in _folded(histories, reports, {}, document_of):
        found[document_of[entry.pk]].append(entry)
    return found


def _folded(
    histories: Mapping[int, list[Row]],
    reports: list[Row],
    places: Mapping[int, Any],
    document_of: Mapping[int, UUID],
) -> tuple[Entry, ...]:
    """`document_of` may be empty when all the findings are of one document."""
    states = {pk: ledger_rows.state_of(events) for pk, events in histories.items()}
    numbers = {pk: events[0].finding__number for pk, events in histories.items()}
    survivors = _survivors(states, numbers, document_of)
    sightings, aliases = defaultdict(list), defaultdict(list)
    for sighting in reports:
        if sighting.finding_id in survivors:
            sightings[survivors[sighting.finding_id]].append(sighting)
    for pk, survivor in survivors.items():
        if pk != survivor:
            aliases[survivor].append(numbers[pk])
    members = _members(histories)
    looks = Look.objects.in_bulk({r.look_id for seen in sightings.values() for r in seen} - {None})
    return tuple(
        Entry(
            pk=pk,
            number=numbers[pk],
            state=_as_sighted(states[pk], seen),
            aliases=tuple(aliases[pk]),
            assignee=members.get(histories[pk][0].finding__assignee),
            _events=tuple(histories[pk]),
            _sightings=tuple(seen),
            _passages=places.get(pk, []),
            _members=members,
            _looks=looks,
        )
        for pk, seen in sorted(sightings.items(), key=lambda item: numbers[item[0]])
    )


def newest_event(document_id: UUID) -> int:
    events = FindingEvent.objects.filter(finding__document=document_id)
    return events.order_by("-id").values_list("id", flat=True).first() or 0


def _histories(whose: dict[str, Any], through: Pass | None) -> dict[int, list[Row]]:
    events = FindingEvent.objects.filter(**whose)
    if through:
        events = events.filter(id__lte=through.last_event)
    columns = [*EVENT_COLUMNS, "finding__number", "finding__assignee"]
    rows: list[Row] = list(events.values_list(*columns, named=True))
    undone = {row.undoes_id for row in rows}
    histories = defaultdict(list)
    for row in rows:
        if row.id not in undone and row.what != Happened.UNDONE:
            histories[row.finding_id].append(row)
    return histories


def _sightings(whose: dict[str, Any], through: Pass | None) -> list[Row]:
    rows = Sighting.objects.filter(**whose)
    if through:
        rows = rows.exclude(review_pass__number__gt=through.number)
    return list(rows.values_list(*SIGHTING_COLUMNS, named=True))


def _members(histories: Mapping[int, list[Row]]) -> dict[int, Member]:
    actors = {row.actor_id for rows in histories.values() for row in rows}
    assignees = {rows[0].finding__assignee for rows in histories.values()}
    return Member.objects.select_related("user").in_bulk((actors | assignees) - {None})


def _as_sighted(state: State, seen: list[Row]) -> State:
    """Merging and splitting move sightings, and their ratings go with them."""
    sighted = {each.severity for each in seen}
    if sighted == state.sighted:
        return state
    return replace(state, sighted=frozenset(map(Severity, sighted)))


def _survivors(
    states: dict[int, State], numbers: dict[int, int], document_of: Mapping[int, UUID]
) -> dict[int, int]:
    """For each finding, the one that stands for it after all merges."""
    by_number = {(document_of.get(pk), number): pk for pk, number in numbers.items()}
    survivors = {}
    for pk in states:
        survivor = pk
        while (joined := states[survivor].merged_into) is not None:
            survivor = by_number[document_of.get(pk), joined]
        survivors[pk] = survivor
    return survivors
