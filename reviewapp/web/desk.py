"""The document with its findings in the margin."""

from collections.abc import Sequence
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.utils.safestring import SafeString
from django.views.decorators.http import require_safe

from reviewapp.models import Revision
from reviewapp.queries import growth
from reviewapp.queries.desk import desk
from reviewapp.web import lookup, triage, word
from reviewapp.web.cards import Pile, cards, in_pile
from reviewapp.web.frame import document_page
from reviewapp.web.next_step import landing_url
from reviewapp.web.typesetting import Highlight, typeset


def typeset_revision(revision: Revision, highlights: Sequence[Highlight] = ()) -> SafeString:
    return typeset(revision.text, highlights, plain=revision.format == "text")


@require_safe
def open_document(request: HttpRequest, pk: UUID) -> HttpResponse:
    _, document = lookup.document(request, pk)
    return redirect(landing_url(desk(document)))


@require_safe
def show(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now = desk(document)
    every = sorted(cards(now, now.entries), key=lambda card: card.start)
    live = in_pile(every, Pile.LIVE)
    context = {
        **triage.controls(actor),
        **word.links(document),
        "growth_warnings": growth.warnings(now.revisions),
        "adds_findings": True,
        "text": typeset_revision(now.revision, [h for card in every for h in card.highlights]),
        "placed": [card for card in live if card.highlights],
        "unplaced": [card for card in live if not card.highlights],
        "settled": in_pile(every, Pile.SETTLED),
        "below_bar": in_pile(every, Pile.BELOW_BAR),
        "invented": in_pile(every, Pile.INVENTED),
    }
    return document_page(request, "desk/desk.html", now, context, tab="desk")


urlpatterns = [
    path("documents/<uuid:pk>/", open_document, name="document"),
    path("documents/<uuid:pk>/text/", show, name="desk"),
]
