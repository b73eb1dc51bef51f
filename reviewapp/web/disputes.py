"""Debating or challenging one finding, and the results."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core.casting import cast
from reviewapp.core.errors import Refused
from reviewapp.models import Document, Errand, ErrandKind, LookKind, PassState
from reviewapp.queries import disputes
from reviewapp.services.errands import challenge, debate, disputed
from reviewapp.web import forms, lookup
from reviewapp.web.decisions import FINDING, card_for
from reviewapp.web.errands import ERRAND, follow
from reviewapp.web.frame import document_page


@require_safe
def section(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, document = lookup.document(request, pk)
    context = _section(document, number)
    if forms.is_htmx(request):
        return render(request, "disputes/section.html", context)
    context |= {"part": "disputes/section.html"}
    return document_page(request, "disputes/alone.html", context["card"].desk, context)


@require_POST
def start_debate(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    players = [request.POST.get(role, "") for role in debate.ROLES]
    try:
        return follow(request, debate.start(document, number, players, actor=actor))
    except Refused as refusal:
        context = _section(document, number)
        return forms.refused(request, refusal, "disputes/debate_form.html", context)


@require_POST
def start_challenge(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    typed = {name: request.POST.get(name, "") for name in ("reviewer", "said", "source", "about")}
    try:
        return follow(request, challenge.start(document, number, actor=actor, **typed))
    except Refused as refusal:
        context = _section(document, number)
        return forms.refused(request, refusal, "disputes/challenge_form.html", context)


@require_safe
def result(request: HttpRequest, pk: UUID, number: int, kind: str) -> HttpResponse:
    _, errand = lookup.errand(request, pk, number, kind=kind, state=PassState.DONE)
    context = _result(errand)
    template = f"disputes/{kind}.html"
    return document_page(request, template, context["card"].desk, context, tab="findings")


@require_POST
def accept(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    wanted = {"kind": ErrandKind.CHALLENGE, "state": PassState.DONE}
    actor, errand = lookup.errand(request, pk, number, **wanted)
    context = _result(errand)
    seen = "" if forms.insists(request) else request.POST.get("seen", "")
    try:
        challenge.accept(errand, request.POST.get("reason", ""), actor=actor, seen=seen)
    except Refused as refusal:
        form = "disputes/accept_form.html"
        return forms.refused(request, refusal, form, context, anyway="Decide anyway")
    return forms.go_to(request, reverse("finding", args=[pk, context["card"].entry.number]))


def _section(document: Document, number: int) -> dict[str, Any]:
    card = card_for(document, number)
    entry, saved = card.entry, list(document.team.reviewers.values_list("name", flat=True))
    usual = saved or [LookKind.PASTE.value]
    reporter = entry.sightings[-1].reviewer
    past = document.errands.filter(
        kind__in=[ErrandKind.DEBATE, ErrandKind.CHALLENGE],
        finding__number__in=[entry.number, *entry.aliases],
    ).select_related("revision")
    return {
        "document": document,
        "card": card,
        "models": saved,
        "is_open": disputed.can_be_disputed(entry),
        "open_to": challenge.open_to(card.desk, entry),
        "past": [(each, each.result and disputes.headline(each.result)) for each in past],
        "values": {
            **dict(zip(debate.ROLES, cast([None] * 3, usual), strict=True)),
            "reviewer": reporter if reporter in saved else usual[0],
        },
    }


def _result(errand: Errand) -> dict[str, Any]:
    card = card_for(errand.document, errand.finding.number if errand.finding else 0)
    found = errand.result
    context = {
        "document": errand.document,
        "errand": errand,
        "result": found,
        "card": card,
        "headline": disputes.headline(found),
        "advice_only": disputes.ADVICE_ONLY,
        "judge_argued": disputes.JUDGE_ARGUED,
        "is_open": disputed.can_be_disputed(card.entry),
        "route": disputes.route(found) if errand.kind == ErrandKind.CHALLENGE else "",
    }
    # Of an earlier revision, the model's second thoughts may no longer hold.
    is_current = errand.revision_id == card.desk.revision.pk
    if found.get("outcome") == challenge.Outcome.WRONG and is_current and context["is_open"]:
        context["values"] = {"reason": disputes.offered_reason(found)}
    return context


urlpatterns = [
    path(f"{FINDING}/disputes/", section, name="disputes"),
    path(f"{FINDING}/debate/", start_debate, name="debate"),
    path(f"{FINDING}/challenge/", start_challenge, name="challenge"),
    path(f"{ERRAND}/debate/", result, {"kind": "debate"}, name="debate-result"),
    path(f"{ERRAND}/challenge/", result, {"kind": "challenge"}, name="challenge-result"),
    path(f"{ERRAND}/challenge/accept/", accept, name="accept-challenge"),
]
