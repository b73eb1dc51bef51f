"""Why a finding has its origin and its status, from the revisions themselves."""

from dataclasses import dataclass

from reviewapp.core.lineage.evidence import edits_behind
from reviewapp.core.lineage.questions import Change
from reviewapp.models import Placement
from reviewapp.models.findings import passages_from_json
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry


@dataclass(frozen=True)
class Between:
    earlier: int
    later: int
    changes: list[Change]  # Empty if nothing that it is about differs.


def since_last_true(desk: Desk, entry: Entry) -> Between | None:
    """What has happened to it since it was last reported, or last known to be true."""
    numbers = {revision.pk: revision.number for revision in desk.revisions}
    reported = max(numbers[each.revision_id] for each in entry.sightings)
    earlier = reported if entry.status.is_open else entry.state.last_true
    return _between(desk, entry, earlier, desk.revision.number, back=False)


def before_first_report(desk: Desk, entry: Entry) -> Between | None:
    """What differed in the revision that was reviewed before it was first reported."""
    opened = entry.events[0].revision
    earlier = max(
        (each.revision for each in desk.records if each.revision < opened), default=opened
    )
    return _between(desk, entry, earlier, opened, back=True)


def _between(desk: Desk, entry: Entry, earlier: int, later: int, *, back: bool) -> Between | None:
    if earlier >= later:
        return None
    here, there = (later, earlier) if back else (earlier, later)
    revisions = desk.document.revisions.filter(number__in=[here, there])
    texts = dict(revisions.values_list("number", "text"))
    placed = Placement.objects.filter(finding=entry.pk, revision__number=here).first()
    passages = passages_from_json(placed.passages) if placed else ()
    claims = [each.claim for each in entry.sightings]
    changes = edits_behind(claims, passages, texts[here], texts[there], back=back)
    return Between(earlier, later, changes)
