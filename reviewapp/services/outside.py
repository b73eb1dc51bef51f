"""Adding findings from a person or an outside tool. They are evidence, and belong to no pass."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from django.db.models import Max

from reviewapp.core import limits
from reviewapp.core.alignment import align
from reviewapp.core.claims import Claim, Passage
from reviewapp.core.coverage import Reader, reviewed_before
from reviewapp.core.errors import Refused, Stale
from reviewapp.core.lineage import values
from reviewapp.core.lineage.carry import carry
from reviewapp.core.outside import Note, trace_notes
from reviewapp.core.vocabulary import Severity, Source, Status
from reviewapp.core.wording import counted, finding_id, listed
from reviewapp.models import Action, Finding, FindingEvent, Member, Placement, Revision, Sighting
from reviewapp.models.findings import passages_from_json, passages_to_json
from reviewapp.queries.desk import Desk, desk
from reviewapp.services import audit, documents, placing
from reviewapp.services.changing import changing, typed

# Characters. A title has to fit a card.
LONGEST_TITLE = 200
_NAMES = {Source.PERSON: "a person", Source.TOOL: "an outside tool"}


@dataclass(frozen=True)
class Added:
    """Findings by number."""

    opened: tuple[int, ...] = ()
    joined: tuple[int, ...] = ()
    let_stand: tuple[int, ...] = ()  # Of those joined.
    repeats: int = 0  # Notes that the ledger had already.
    remarks: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        def ids(numbers: Sequence[int]) -> str:
            return listed([finding_id(each) for each in numbers])

        said = (
            (self.opened, f"Added {ids(self.opened)}."),
            (self.joined, f"Known already, and now backed by evidence: {ids(self.joined)}."),
            (self.let_stand, f"Still let stand, unless you reopen it: {ids(self.let_stand)}."),
            (not self.opened and not self.joined, "Nothing was added."),
            (self.repeats, f"{counted(self.repeats, 'finding')} had been added before."),
        )
        return [*(line for applies, line in said if applies), *self.remarks]


def add_own(
    revision: Revision,
    severity: Severity,
    title: str,
    why: str,
    passages: Sequence[Passage] = (),
    *,
    actor: Member,
    anyway: bool = False,
) -> Added:
    """One finding that the actor typed. With no passages it is an omission."""
    title = " ".join(typed(title, "title", LONGEST_TITLE).split())
    if not title:
        raise Refused("Say in a few words what is wrong.")
    quotes = tuple(dict.fromkeys(each.text for each in passages))
    note = Note(str(actor), Claim(severity, title, typed(why, "reason"), quotes), tuple(passages))
    return add(revision, [note], Source.PERSON, actor=actor, anyway=anyway)


def add(
    revision: Revision,
    notes: Sequence[Note],
    source: Source,
    *,
    actor: Member,
    anyway: bool = False,
    fingerprint: str = "",
) -> Added:
    """Add notes whose passages are in `revision` to its document's latest revision.

    If that is a later one, it takes `anyway`, and the passages are followed into it. A file's
    `fingerprint` keeps it from being added again, even to a later revision.
    """
    if len(notes) > limits.REPLY_FINDINGS:
        most = limits.REPLY_FINDINGS
        raise Refused(f"That is {len(notes):,} findings. Stet adds at most {most} at a time.")
    with changing(revision.document, actor) as locked:
        now = desk(locked)
        earlier = locked.audit_events.filter(action=Action.FINDING_ADDED)
        if fingerprint and earlier.filter(detail__fingerprint=fingerprint).exists():
            return Added(repeats=len(notes))
        fresh = _not_yet_known(_brought_forward(notes, revision, now.revision, anyway), now)
        if not fresh:
            return Added(repeats=len(notes))
        outcome = trace_notes(_step(now, fresh, source))
        written = _store(now, fresh, source, outcome)
        numbers, known = sorted(outcome.places), {entry.number for entry in now.entries}
        audit.record(
            Action.FINDING_ADDED,
            f"Added {listed([finding_id(n) for n in numbers])}, from {_NAMES[source]}",
            actor=actor,
            document=locked,
            covers=written,
            reporters=sorted({note.reporter for note in fresh}),
            fingerprint=fingerprint,
        )
        documents.grant_look(locked, f"A finding came from {_NAMES[source]}.", actor=actor)
        after = desk(locked)
        return Added(
            opened=tuple(n for n in numbers if n not in known),
            joined=tuple(n for n in numbers if n in known),
            let_stand=tuple(n for n in numbers if after.entry(n).status is Status.DISMISSED),
            repeats=len(notes) - len(fresh),
        )


def _brought_forward(
    notes: Sequence[Note], seen: Revision, latest: Revision, anyway: bool
) -> Sequence[Note]:
    if seen.pk == latest.pk:
        return notes
    if not anyway:
        raise Stale(
            f"{latest.author} added revision {latest.number} after you opened this page. "
            "What you add would go on that revision, where it may be fixed already."
        )
    alignment = align(seen.text, latest.text)
    return [replace(each, passages=carry(each.passages, alignment, latest.text)) for each in notes]


def _not_yet_known(notes: Sequence[Note], now: Desk) -> list[Note]:
    """Saying the same again is no news, unless the finding has been taken for fixed since."""
    said: dict[tuple[str, Claim], set[Passage]] = defaultdict(set)
    latest = now.revision.pk
    for entry in now.entries:
        is_settled = entry.status in (Status.RESOLVED, Status.EDITED)
        for each in entry.sightings:
            if each.review_pass_id is None and not is_settled:
                here = passages_from_json(each.passages if each.revision_id == latest else [])
                said[each.reviewer, each.claim].update(entry.passages, here)
    return [
        note
        for note in dict.fromkeys(notes)
        if (key := (note.reporter, note.claim)) not in said or not said[key] >= {*note.passages}
    ]


def _step(now: Desk, notes: Sequence[Note], source: Source) -> values.Step:
    at, revisions = now.revision.number, now.document.revisions
    numbers = dict(revisions.values_list("id", "number"))
    places: dict[int, dict[int, tuple[Passage, ...]]] = defaultdict(dict)
    for row in Placement.objects.filter(finding__document=now.document):
        places[row.finding_id][numbers[row.revision_id]] = passages_from_json(row.passages)
    # Against an earlier revision only: what a reviewer missed in this one is not its resampling.
    earlier = [each for each in now.records if each.revision < at]
    return values.Step(
        pass_number=0,
        revision=at,
        reviewed_before=reviewed_before(earlier, at, Reader.PERSON),
        history=tuple(sorted({each.revision for each in earlier} | {at})),
        text_of=cache(lambda number: revisions.values_list("text", flat=True).get(number=number)),
        results_of=lambda _: (),
        checks_run=frozenset(),
        findings=tuple(
            values.Tracked(
                entry.number,
                entry.state,
                tuple(each.as_value(numbers[each.revision_id]) for each in entry.sightings),
                places[entry.pk],
            )
            for entry in now.entries
        ),
        sightings=tuple(values.Sighting(each.claim, at, each.passages, source) for each in notes),
        next_number=(now.document.findings.aggregate(last=Max("number"))["last"] or 0) + 1,
    )


def _store(
    now: Desk, notes: Sequence[Note], source: Source, outcome: values.Outcome
) -> list[Sighting | FindingEvent]:
    keys = {entry.number: entry.pk for entry in now.entries}
    fresh = sorted(outcome.places.keys() - keys.keys())
    opened = Finding.objects.bulk_create(Finding(document=now.document, number=n) for n in fresh)
    keys |= {finding.number: finding.pk for finding in opened}
    sightings = Sighting.objects.bulk_create(
        Sighting(
            finding_id=keys[link.finding],
            revision=now.revision,
            source=source,
            reviewer=note.reporter[:200],
            index=index,
            severity=note.claim.severity,
            title=note.claim.title,
            why=note.claim.why,
            quotes=list(note.claim.quotes),
            passages=passages_to_json(note.passages),
            link_method=link.method,
            link_version=link.version,
            link_confidence=link.confidence,
        )
        for index, (note, link) in enumerate(zip(notes, outcome.links, strict=True))
    )
    events = FindingEvent.objects.bulk_create(
        FindingEvent.of(event, keys[number]) for number, event in outcome.events
    )
    placing.place(now.revision, {keys[number]: each for number, each in outcome.places.items()})
    return [*sightings, *events]
