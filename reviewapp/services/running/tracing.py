"""Putting a pass and the ledger into the form that lineage works on."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reviewapp.core.claims import Passage
from reviewapp.core.coverage import reviewed_before
from reviewapp.core.lineage.values import Sighting, Step, Tracked
from reviewapp.core.vocabulary import Source
from reviewapp.models import Look, Placement
from reviewapp.models.findings import passages_from_json
from reviewapp.queries import ledger
from reviewapp.queries.passes import passes_of, reader_of, records
from reviewapp.services.running.material import Material

if TYPE_CHECKING:
    from reviewapp.core.drift import Kept


@dataclass(frozen=True)
class Seen:
    look: Look  # With its outcome filled in. It is saved when the pass is applied.
    kept: "tuple[Kept, ...]" = ()


@dataclass(frozen=True)
class Reported:
    """A sighting with what the ledger keeps about who made it."""

    sighting: Sighting
    reviewer: str
    index: int
    look: Look | None = None


def reports(material: Material, seen: Sequence[Seen]) -> list[Reported]:
    at = material.revision.number
    by_checks = [
        Reported(
            Sighting(each.claim, at, each.passages, Source.CHECK, 0, each.check, each.key),
            "checks",
            index,
        )
        for index, each in enumerate(material.results)
    ]
    return by_checks + [
        Reported(
            Sighting(kept.claim, at, kept.passages, Source.MODEL, each.look.pk),
            each.look.name,
            kept.index,
            each.look,
        )
        for each in seen
        for kept in each.kept
    ]


def step_for(material: Material, reported: Sequence[Reported], *, is_applied: bool = False) -> Step:
    """With `is_applied`, the step of one more look straight after the material's pass."""
    review_pass, at = material.review_pass, material.revision.number
    document = review_pass.document
    before = review_pass.number + is_applied
    applied = [each for each in records(passes_of(document)) if each.number < before]
    history = sorted({each.revision for each in applied} | {at})
    is_carried_here = bool(applied) and applied[-1].revision == at
    return Step(
        pass_number=review_pass.number,
        revision=at,
        reviewed_before=reviewed_before(applied, at, reader_of(review_pass.looks.all())),
        history=tuple(history),
        text_of=material.text_of,
        results_of=material.results_of,
        checks_run=material.checks_run,
        findings=_tracked(material, is_carried_here=is_carried_here),
        sightings=tuple(each.sighting for each in reported),
        next_number=document.next_finding_number(),
    )


def _tracked(material: Material, *, is_carried_here: bool) -> tuple[Tracked, ...]:
    document, at = material.review_pass.document, material.revision.number
    numbers = dict(document.revisions.values_list("id", "number"))
    entries = ledger.entries(material.revision)
    # What an upload carried into this revision is for show. A person may have added one here.
    born_here = {e.pk for e in entries if numbers[e.sightings[0].revision_id] >= at}
    places: dict[int, dict[int, tuple[Passage, ...]]] = defaultdict(dict)
    for row in Placement.objects.filter(finding__document=document):
        number = numbers[row.revision_id]
        if number != at or is_carried_here or row.finding_id in born_here:
            places[row.finding_id][number] = passages_from_json(row.passages)
    return tuple(
        Tracked(
            entry.number,
            entry.state,
            tuple(each.as_value(numbers[each.revision_id]) for each in entry.sightings),
            places[entry.pk],
        )
        for entry in entries
        # A pass can't speak of what a person found in a later revision while it was running.
        if numbers[entry.sightings[0].revision_id] <= at
    )
