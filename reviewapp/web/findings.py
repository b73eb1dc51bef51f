"""The findings by what became of them: the earlier ones, then the edit's, then the resampled."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_safe

from reviewapp.core.advice import READING_ORDER
from reviewapp.core.vocabulary import Status
from reviewapp.queries import growth
from reviewapp.queries.desk import desk
from reviewapp.web import lookup, triage
from reviewapp.web.cards import Pile, cards, in_pile
from reviewapp.web.frame import document_page

_MEANINGS = {
    Status.RESOLVED: "The fix was confirmed.",
    Status.EDITED: "The text changed, but a reviewer's silence is not proof. Is each one fixed?",
    Status.STILL_OPEN: "Found earlier, and nothing has settled them.",
    Status.REOPENED: "Settled once, and open again.",
    Status.INTRODUCED: "Not true of the revision that was reviewed before.",
    Status.NEWLY_SAMPLED: "Your edit did not cause these. The earlier review passed over them.",
    Status.NEW: "Reported for the first time.",
    Status.DISMISSED: "A person decided that these can stay. The report gives the reasons.",
    Status.UNGROUNDED: "The reviewer quoted words that are not in the document.",
}


@require_safe
def show(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now = desk(document)
    every = sorted(cards(now, now.entries), key=lambda c: (-c.entry.severity.rank, c.start))
    shown = [card for card in every if card.pile in (Pile.LIVE, Pile.SETTLED)]
    groups = [
        (status, _MEANINGS[status], group)
        for status in READING_ORDER
        if (group := [card for card in shown if card.entry.status is status])
    ]
    context = {
        **triage.controls(actor),
        "growth_warnings": growth.warnings(now.revisions),
        "groups": groups,
        "below_bar": in_pile(every, Pile.BELOW_BAR),
        "invented": in_pile(every, Pile.INVENTED),
    }
    return document_page(request, "findings/findings.html", now, context, tab="findings")


urlpatterns = [path("documents/<uuid:pk>/findings/", show, name="findings")]
