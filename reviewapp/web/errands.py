"""An errand while it runs or waits for a paste, and its prompts and replies afterwards.

Each kind shows its result at a route named "KIND-result", which takes the same arguments.
"""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp import tasks
from reviewapp.core.errors import Refused
from reviewapp.models import Errand, PassState
from reviewapp.models.jobs import IN_HAND
from reviewapp.queries.desk import desk
from reviewapp.services.errands import asking
from reviewapp.web import forms, lookup
from reviewapp.web.frame import document_page


def follow(request: HttpRequest, errand: Errand) -> HttpResponse:
    """Set a queued errand going, and take the person to it."""
    tasks.enqueue_errand(errand.pk)
    return forms.go_to(request, _url("errand", errand))


@require_safe
def show(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, errand = lookup.errand(request, pk, number)
    if errand.state == PassState.DONE:
        return forms.go_to(request, _url(f"{errand.kind}-result", errand))
    if errand.is_finished:
        return forms.go_to(request, _url("errand-calls", errand))
    if forms.is_htmx(request):
        if errand.state in IN_HAND:
            return render(request, "errands/progress_text.html", {"errand": errand})
        return forms.go_to(request, request.path)
    context = {**_reply_form(errand), "prompt": errand.awaited.get("prompt")}
    return document_page(request, "errands/errand.html", desk(errand.document), context)


@require_safe
def record(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, errand = lookup.errand(request, pk, number)
    context = {"errand": errand, "calls": errand.calls.all()}
    return document_page(request, "errands/calls.html", desk(errand.document), context)


@require_POST
def reply(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, errand = lookup.errand(request, pk, number)
    pasted = request.POST.get("reply", "").replace("\r\n", "\n")
    try:
        asking.take_reply(errand, request.POST.get("step", ""), pasted, actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "paste/reply_form.html", _reply_form(errand))
    return follow(request, errand)


@require_POST
def cancel(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, errand = lookup.errand(request, pk, number)
    try:
        asking.cancel(errand, actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "forms/message.html", {"document": errand.document})
    return forms.go_to(request, reverse("document", args=[pk]))


def _url(name: str, errand: Errand) -> str:
    return reverse(name, args=[errand.document_id, errand.number])


def _reply_form(errand: Errand) -> dict[str, object]:
    return {
        "document": errand.document,
        "errand": errand,
        "action": _url("errand-reply", errand),
        "button": "Go on",
        "values": {"step": errand.awaited.get("step", "")},
    }


ERRAND = "documents/<uuid:pk>/errands/<int:number>"
urlpatterns = [
    path(f"{ERRAND}/", show, name="errand"),
    path(f"{ERRAND}/calls/", record, name="errand-calls"),
    path(f"{ERRAND}/reply/", reply, name="errand-reply"),
    path(f"{ERRAND}/cancel/", cancel, name="cancel-errand"),
]
