"""What people have said about findings."""

from collections import defaultdict
from collections.abc import Iterable
from uuid import UUID

from django.db.models import F

from reviewapp.models import Comment
from reviewapp.queries.ledger import Entry


def comments_on(document_id: UUID, entries: Iterable[Entry]) -> dict[int, list[Comment]]:
    """By the entry's primary key, oldest first, with those on findings merged into it."""
    owners = {number: entry.pk for entry in entries for number in entry.numbers}
    rows = Comment.objects.filter(finding__document=document_id, finding__number__in=owners)
    found: dict[int, list[Comment]] = defaultdict(list)
    for row in rows.annotate(number=F("finding__number")):
        found[owners[row.number]].append(row)
    return found
