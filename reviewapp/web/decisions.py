"""A person's decision on one finding."""

from collections.abc import Callable
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST
from django_htmx.http import reswap, retarget

from reviewapp.core.errors import Refused
from reviewapp.models import Document, Member
from reviewapp.queries.desk import desk
from reviewapp.services import decisions
from reviewapp.services.decisions import Target
from reviewapp.web import forms, lookup
from reviewapp.web.cards import Card, cards
from reviewapp.web.frame import standing


@require_POST
def confirm(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> None:
        decisions.confirm_fix(target, actor=actor)

    return decide(request, pk, number, act, "findings/confirm_form.html")


@require_POST
def reopen(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> None:
        decisions.reopen(target, actor=actor)

    return decide(request, pk, number, act, "findings/reopen_form.html")


@require_POST
def let_stand(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> None:
        reason, is_risk = request.POST.get("reason", ""), request.POST.get("as") == "risk"
        decisions.let_stand(target, actor=actor, reason=reason, is_risk=is_risk)

    return decide(request, pk, number, act, "findings/let_stand_form.html")


def decide(
    request: HttpRequest, pk: UUID, number: int, act: Callable[[Target, Member], None], form: str
) -> HttpResponse:
    """Apply a decision, and answer with only the finding's card and the summary."""
    actor, document = lookup.document(request, pk)
    try:
        act(target_of(request, document, number), actor)
    except Refused as refusal:
        context = {"document": document, "card": card_for(document, number)}
        return forms.refused(request, refusal, form, context, anyway="Decide anyway")
    card = card_for(document, number)
    if not forms.is_htmx(request):
        return redirect(f"{reverse('findings', args=[pk])}#{card.entry.id}")
    response = render(request, "findings/decided.html", {**standing(card.desk), "card": card})
    return reswap(retarget(response, "closest .card"), "outerHTML")


def target_of(request: HttpRequest, document: Document, number: int) -> Target:
    return Target(document, number, "" if forms.insists(request) else request.POST.get("seen", ""))


def card_for(document: Document, number: int) -> Card:
    now = desk(document)
    try:
        return cards(now, [now.entry(number)])[0]
    except Refused:
        raise Http404 from None


FINDING = "documents/<uuid:pk>/findings/<int:number>"
urlpatterns = [
    path(f"{FINDING}/confirm/", confirm, name="confirm-fix"),
    path(f"{FINDING}/reopen/", reopen, name="reopen"),
    path(f"{FINDING}/let-stand/", let_stand, name="let-stand"),
]
