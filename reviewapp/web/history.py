"""History as pictures: the counts after each pass, and each finding's way through the passes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from django.views.decorators.http import require_safe

from reviewapp.core.advice import READING_ORDER
from reviewapp.core.budget import looks_used
from reviewapp.core.vocabulary import Status
from reviewapp.models import Pass
from reviewapp.queries import growth, history
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry
from reviewapp.queries.trends import trends_of
from reviewapp.web import lookup
from reviewapp.web.cards import SYMBOLS
from reviewapp.web.frame import document_page

# Per cent of the longest bar. On a phone a narrower part has no room for its symbol.
_ROOM_FOR_A_SYMBOL = 5


@dataclass(frozen=True)
class Part:
    """One status's share of a bar, in per cent of the longest bar."""

    status: Status
    count: int
    start: float
    width: float

    @property
    def symbol(self) -> str:
        return SYMBOLS[self.status]

    @property
    def middle(self) -> float | None:
        return self.start + self.width / 2 if self.width >= _ROOM_FOR_A_SYMBOL else None


@dataclass(frozen=True)
class Column:
    review_pass: Pass
    statuses: Mapping[int, Status]
    parts: list[Part]
    spends_budget: bool

    @property
    def is_flagged(self) -> bool:
        return any(look.flags and not look.sound for look in self.review_pass.looks.all())

    @property
    def is_sound(self) -> bool:
        return any(look.sound for look in self.review_pass.looks.all())


@require_safe
def show(request: HttpRequest, pk: UUID) -> HttpResponse:
    _, document = lookup.document(request, pk)
    now = desk(document)
    columns = _columns(now)
    applied = [each for each in columns if each.review_pass.applied]
    seen = {s for each in applied for s in each.statuses.values()} | {e.status for e in now.entries}
    context = {
        "columns": columns,
        "applied": applied,
        "lanes": [(entry, _lane(entry, applied)) for entry in now.entries],
        "legend": [(status, SYMBOLS[status]) for status in READING_ORDER if status in seen],
        "looks_left": max(now.budget.limit - now.budget.used, 0),
        "trends": trends_of(now),
        "warnings": growth.warnings(now.revisions),
    }
    return document_page(request, "history/history.html", now, context, tab="history")


def _columns(now: Desk) -> list[Column]:
    after = history.statuses_after(now)
    most = max(map(len, after.values()), default=0)
    counted = [each.number for each in now.records if looks_used([each])]
    last_in_budget = counted[now.budget.limit - 1 : now.budget.limit]
    columns = []
    for each in now.passes:
        statuses = after.get(each.number, {})
        parts = list(_parts(history.counts(statuses), most))
        columns.append(Column(each, statuses, parts, each.number in last_in_budget))
    return columns


def _parts(counts: Mapping[str, int], most: int) -> Iterator[Part]:
    before = 0
    for status in READING_ORDER:
        if count := counts.get(status):
            yield Part(status, count, 100 * before / most, 100 * count / most)
            before += count


def _cell(status: Status | None, at_line: bool) -> str:
    edge = "budget-edge" if at_line else ""
    if status is None:
        return format_html('<td class="{}"></td>', edge)
    return format_html(
        '<td class="{0}" data-status="{1}"><i aria-hidden="true" title="{2}">{3}</i>'
        '<span class="unseen">{2}</span></td>',
        edge,
        status.value,
        status.label,
        SYMBOLS[status],
    )


# There can be tens of thousands of cells, and only these kinds.
_CELLS = {(s, at_line): _cell(s, at_line) for s in (None, *Status) for at_line in (False, True)}


def _lane(entry: Entry, columns: list[Column]) -> SafeString:
    cells = [_CELLS[each.statuses.get(entry.pk), each.spends_budget] for each in columns]
    return mark_safe("".join([*cells, _CELLS[entry.status, False]]))


urlpatterns = [path("documents/<uuid:pk>/history/", show, name="history")]
