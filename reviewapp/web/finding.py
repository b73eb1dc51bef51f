"""One finding's page: the evidence for its labels, its history, and the ways to correct them."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core.alignment import word_diff
from reviewapp.core.errors import Refused
from reviewapp.core.ledger import Happened
from reviewapp.core.vocabulary import Origin, Source
from reviewapp.models import Member
from reviewapp.queries import evidence
from reviewapp.services import corrections
from reviewapp.services.decisions import Decided, Target
from reviewapp.web import forms, lookup, triage
from reviewapp.web.decisions import FINDING, card_for, decide, target_of
from reviewapp.web.frame import document_page

_HAPPENED = {
    Happened.OPENED: "First reported",
    Happened.REPORTED: "Reported again",
    Happened.UNTOUCHED: "Not mentioned, and untouched",
    Happened.TOUCHED: "Not mentioned, and its text changed",
    Happened.NOT_FIXED: "Found not fixed",
    Happened.CAME_BACK: "Came back",
    Happened.FIXED: "Fix confirmed",
    Happened.RELABELLED: "Relabelled",
    Happened.LET_STAND: "Let stand",
    Happened.REOPENED: "Marked as open",
    Happened.RATED: "Re-rated",
}
_SOURCES = {Source.MODEL: "a model", Source.CHECK: "a check", Source.TOOL: "an outside tool"}
_LINKS = {
    "first-report": "the first report of it",
    "check-key": "the same check, failing in the same way",
    "model": "a model said that it is the same problem",
    "place-and-wording": "same place, and much the same complaint",
    "place": "same place, and nothing tells them apart",
    "wording": "much the same complaint",
}


@require_safe
def show(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    card = card_for(document, number)
    now, entry = card.desk, card.entry
    revisions = {each.pk: each.number for each in now.revisions}
    context = {
        **triage.controls(actor),
        "card": card,
        "since": _shown(evidence.since_last_true(now, entry)),
        "before": _shown(evidence.before_first_report(now, entry)),
        "history": [
            (each, _HAPPENED[Happened(each.what)], each.actor or _SOURCES.get(Source(each.source)))
            for each in entry.events
        ],
        "reports": [
            (each, revisions[each.revision_id], _LINKS.get(each.link_method, "split off"))
            for each in entry.sightings
        ],
        "others": [each for each in now.entries if each is not entry],
    }
    return document_page(request, "finding/finding.html", now, context, tab="findings")


@require_POST
def relabel(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> Decided:
        origin = request.POST.get("origin", "")
        if origin not in list(Origin):
            raise Refused("Choose whether your edit caused it, or it was there before.")
        return corrections.relabel(target, Origin(origin), actor=actor)

    return decide(request, pk, number, act, "findings/relabel_form.html")


@require_POST
def undo(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> Decided:
        return corrections.undo(target, actor=actor)

    return decide(request, pk, number, act, "findings/undo_form.html")


@require_POST
def merge(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> None:
        corrections.merge(target, forms.number(request, "other", "the finding") or 0, actor=actor)

    return _regroup(request, pk, number, act)


@require_POST
def split(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> None:
        corrections.split(target, forms.number(request, "report", "the report") or 0, actor=actor)
        messages.success(request, "That report is now a finding of its own, under All findings.")

    return _regroup(request, pk, number, act)


def _regroup(
    request: HttpRequest, pk: UUID, number: int, act: Callable[[Target, Member], None]
) -> HttpResponse:
    """These change more than one card, so the whole page is shown again."""
    actor, document = lookup.document(request, pk)
    try:
        act(target_of(request, document, number), actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "forms/message.html", {"document": document})
    return forms.go_to(request, reverse("finding", args=[pk, number]))


def _shown(between: evidence.Between | None) -> dict[str, Any] | None:
    if between is None:
        return None
    return vars(between) | {"pairs": [word_diff(e.before, e.after) for e in between.changes]}


urlpatterns = [
    path(f"{FINDING}/", show, name="finding"),
    path(f"{FINDING}/relabel/", relabel, name="relabel"),
    path(f"{FINDING}/undo/", undo, name="undo"),
    path(f"{FINDING}/merge/", merge, name="merge"),
    path(f"{FINDING}/split/", split, name="split"),
]
