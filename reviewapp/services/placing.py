"""Storing where findings stand in a revision."""

from collections.abc import Iterable, Mapping

from reviewapp.core.alignment import align
from reviewapp.core.claims import Passage
from reviewapp.core.lineage.carry import carry
from reviewapp.models import Placement, Revision
from reviewapp.models.findings import passages_from_json, passages_to_json


def place(revision: Revision, passages: Mapping[int, Iterable[Passage]]) -> None:
    """`passages` is by the findings' primary keys."""
    Placement.objects.bulk_create(
        [
            Placement(finding_id=pk, revision=revision, passages=passages_to_json(each))
            for pk, each in passages.items()
        ],
        update_conflicts=True,
        unique_fields=["finding", "revision"],
        update_fields=["passages"],
    )


def carry_over(old: Revision, new: Revision, only: Iterable[int] | None = None) -> None:
    """Show findings on a revision that no pass has reached yet. No status changes."""
    placed = Placement.objects.filter(revision=old)
    rows = list(placed if only is None else placed.filter(finding__in=only))
    if rows:
        alignment = align(old.text, new.text)
        place(
            new,
            {
                row.finding_id: carry(passages_from_json(row.passages), alignment, new.text)
                for row in rows
            },
        )
