"""Warnings about how a document's text has been changing."""

from collections.abc import Sequence

from reviewapp.core import growth
from reviewapp.models import Revision

# How many revisions are searched for a wording that came back. Each is read and cut into sentences.
_RECENT = 6
# Revisions never change, and every decision on a card shows these warnings again.
_REMEMBERED = 256
_known: dict[tuple[tuple[int, str], ...], list[str]] = {}


def warnings(revisions: Sequence[Revision]) -> list[str]:
    """About the last of these, which run from the document's first. Their texts may be deferred."""
    kept = [r for r in revisions if not r.is_withdrawn and r.how != Revision.How.AFTER_WITHDRAWAL]
    if len(kept) < 2 or kept[-1] is not revisions[-1]:
        return []
    first, recent = kept[0], kept[-_RECENT:]
    key = tuple((each.number, each.text_hash) for each in (first, *recent))
    if (found := _known.get(key)) is None:
        if len(_known) >= _REMEMBERED:
            _known.clear()
        found = _known[key] = _warnings(first, recent)
    return list(found)


def _warnings(first: Revision, recent: list[Revision]) -> list[str]:
    rows = Revision.objects.filter(pk__in=[each.pk for each in (first, *recent)])
    by_pk = dict(rows.values_list("pk", "text"))
    texts = [by_pk[each.pk] for each in recent]
    # A whole text that comes back has a warning of its own.
    reversals = [] if texts[-1] in texts[:-1] else growth.reversals(texts)
    lines = (
        growth.growth_warning(by_pk[first.pk], texts[-1], first.number),
        growth.reversal_warning(reversals, [each.number for each in recent]),
    )
    return [line for line in lines if line]
