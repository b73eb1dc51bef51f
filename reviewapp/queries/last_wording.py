"""How findings' passages read when each finding was last known to be true."""

from collections.abc import Iterable

from reviewapp.models import Placement, Revision
from reviewapp.models.findings import passages_from_json
from reviewapp.queries.ledger import Entry


def last_wording(revision: Revision, entries: Iterable[Entry]) -> dict[int, list[str]]:
    """By primary key, for the findings that were last true before this revision. One query."""
    wanted = {entry.pk: entry.state.last_true for entry in entries}
    rows = Placement.objects.filter(finding__in=wanted, revision__number__in=set(wanted.values()))
    return {
        pk: [passage.text for passage in passages_from_json(passages) if passage.span]
        for pk, number, passages in rows.values_list("finding_id", "revision__number", "passages")
        if wanted.get(pk) == number < revision.number
    }
