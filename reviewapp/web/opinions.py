"""Second opinions: how independent the reviewers are, how much is left, and the control run."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core import independence, unseen
from reviewapp.core.errors import Refused
from reviewapp.core.wording import listed
from reviewapp.models import Errand, ErrandKind, Member, PassState
from reviewapp.queries import controls, opinions
from reviewapp.queries.desk import Desk, desk
from reviewapp.services.errands import control
from reviewapp.web import errands, forms, lookup
from reviewapp.web.frame import document_page


@require_safe
def page(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now, drafted_by = desk(document), document.drafted_by
    set_up = opinions.rated(drafted_by, actor.team.reviewers.values_list("name", "model"))
    is_known = independence.is_known_drafter(drafted_by)
    has_another_lab = any(each.rung is independence.Rung.OTHER_LAB for each in set_up)
    context = {
        **_control_form(actor, now),
        "set_up": set_up,
        "wants_another_lab": is_known
        and not (has_another_lab or independence.is_person(drafted_by)),
        "so_far": opinions.reviewers_so_far(now),
        "is_drafter_known": is_known,
        "left": opinions.how_much_is_left(now),
        "unseen": unseen,
        "controls": controls.controls(now),
        "errands": document.errands.select_related("finding").defer("result").order_by("-number"),
    }
    return document_page(request, "opinions/page.html", now, context, tab="opinions")


@require_POST
def start_control(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    context, reviewer = _control_form(actor, desk(document)), request.POST.get("reviewer", "")
    try:
        if reviewer not in ("paste", *context["model_names"]):
            raise Refused("That reviewer is no longer set up. Choose another.")
        return errands.follow(request, control.start(document, reviewer, actor=actor))
    except Refused as refusal:
        return forms.refused(request, refusal, "opinions/control_form.html", context)


@require_safe
def control_result(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, errand = _finished(request, pk, number)
    now = desk(errand.document)
    context = {"control": controls.control(errand, now), "unseen": unseen} | {
        name: [now.entry(each) for each in errand.result[name]] for name in ("again", "missed")
    }
    return document_page(request, "opinions/control.html", now, context, tab="opinions")


@require_POST
def take(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, errand = _finished(request, pk, number)
    found, ticked = controls.control(errand, desk(errand.document)), request.POST.getlist("place")
    try:
        if not (places := [each.place for each in found.news if str(each.place) in ticked]):
            raise Refused("Tick the findings that you want to add.")
        ids = control.take(errand, places, actor=actor, anyway=forms.insists(request))
    except Refused as refusal:
        context = {"document": errand.document, "control": found}
        form = "opinions/take_form.html"
        return forms.refused(request, refusal, form, context, anyway="Add them anyway")
    messages.success(request, f"Added {listed(ids)}." if ids else "Those were added already.")
    return forms.go_to(request, reverse("findings", args=[pk]))


def _finished(request: HttpRequest, pk: UUID, number: int) -> tuple[Member, Errand]:
    return lookup.errand(request, pk, number, kind=ErrandKind.CONTROL, state=PassState.DONE)


def _control_form(actor: Member, now: Desk) -> dict[str, Any]:
    first = control.baseline(now)
    return {
        "document": now.document,
        "baseline": first,
        "model_names": list(actor.team.reviewers.values_list("name", flat=True)),
        "repeats": opinions.sound_looks(first)[0].name if first else "",
    }


urlpatterns = [
    path("documents/<uuid:pk>/opinions/", page, name="opinions"),
    path("documents/<uuid:pk>/control/", start_control, name="start-control"),
    path(f"{errands.ERRAND}/control/", control_result, name="control-result"),
    path(f"{errands.ERRAND}/control/take/", take, name="take-control"),
]
