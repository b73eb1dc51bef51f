"""A person's decision on one finding, and the answer to every decision."""

from collections.abc import Callable, Sequence
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from reviewapp.core.errors import Refused
from reviewapp.models import Document, Member
from reviewapp.queries.desk import desk
from reviewapp.services import decisions
from reviewapp.services.decisions import Decided, Target
from reviewapp.web import forms, lookup
from reviewapp.web.cards import Card, cards
from reviewapp.web.next_step import next_step


@require_POST
def confirm(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> Decided:
        return decisions.confirm_fix(target, actor=actor)

    return decide(request, pk, number, act, "findings/confirm_form.html")


@require_POST
def reopen(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> Decided:
        return decisions.reopen(target, actor=actor)

    return decide(request, pk, number, act, "findings/reopen_form.html")


@require_POST
def let_stand(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    def act(target: Target, actor: Member) -> Decided:
        reason, is_risk = request.POST.get("reason", ""), request.POST.get("as") == "risk"
        return decisions.let_stand(target, actor=actor, reason=reason, is_risk=is_risk)

    return decide(request, pk, number, act, "findings/let_stand_form.html")


def decide(
    request: HttpRequest,
    pk: UUID,
    number: int,
    act: Callable[[Target, Member], Decided | None],
    form: str,
) -> HttpResponse:
    """Apply a decision, and answer with only the finding's card and the summary."""
    actor, document = lookup.document(request, pk)
    try:
        done = act(target_of(request, document, number), actor)
    except Refused as refusal:
        context = {"document": document, "card": card_for(document, number)}
        return forms.refused(request, refusal, form, context, anyway="Decide anyway")
    return changes(request, done or Decided(desk(document), (number,), "Done"), [number])


def changes(request: HttpRequest, done: Decided, asked: Sequence[int]) -> HttpResponse:
    """The cards that were asked about or changed, and the summary. Each swaps itself in."""
    now = done.desk
    entries = list({entry.pk: entry for entry in map(now.entry, [*asked, *done.numbers])}.values())
    if not forms.is_htmx(request):
        return redirect(f"{reverse('findings', args=[now.document.pk])}#{entries[0].id}")
    context = {"desk": now, "document": now.document, "step": next_step(now)}
    response = render(request, "findings/decided.html", {**context, "cards": cards(now, entries)})
    said = f"{done.summary}." if done.numbers else "Nothing needed changing."
    news = {"said": said, "act": done.act}
    return trigger_client_event(response, "decided", news, after="settle")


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
