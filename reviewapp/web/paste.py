"""Taking the prompt to a chat assistant, and bringing its reply back."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewapp import tasks
from reviewapp.core.errors import Refused
from reviewapp.models import LookKind, Pass, PassState
from reviewapp.queries.desk import desk
from reviewapp.services import paste, reviewers
from reviewapp.web import forms, lookup
from reviewapp.web.downloads import attachment
from reviewapp.web.frame import document_page
from reviewapp.web.next_step import pass_url


@require_http_methods(["GET", "HEAD", "POST"])
def exchange(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, waiting = lookup.review_pass(request, pk, number)
    context = _waiting(waiting)
    if request.method != "POST":
        if waiting.state != PassState.WAITING:
            return redirect(pass_url(waiting))
        shown = {**context, "prompt": paste.prompt_for(waiting)}
        return document_page(request, "review/paste.html", desk(waiting.document), shown)
    try:
        reply, may_ask = _posted_reply(request), not forms.insists(request)
        taken = paste.take_reply(
            waiting,
            reply,
            actor=actor,
            may_ask=may_ask,
            assistant=request.POST.get("assistant", ""),
            for_look=forms.number(request, "look", "the look") if may_ask else None,
        )
    except Refused as refusal:
        form = "review/reply_form.html"
        return forms.refused(request, refusal, form, context, anyway="Use it anyway")
    tasks.enqueue(pk)
    return forms.go_to(request, pass_url(taken))


@require_POST
def go_on(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, waiting = lookup.review_pass(request, pk, number)
    try:
        queued = paste.go_on_without(waiting, actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "review/go_on_form.html", _waiting(waiting))
    tasks.enqueue(pk)
    return forms.go_to(request, pass_url(queued))


def _waiting(review_pass: Pass) -> dict[str, Any]:
    look, looks = paste.awaited(review_pass), list(review_pass.looks.all())
    pasted = [each for each in looks if each.kind == LookKind.PASTE]
    return {
        "document": review_pass.document,
        "pass": review_pass,
        "look": look,
        "place": pasted.index(look) + 1 if look else len(pasted),
        "replies": len(pasted),
        "has_models": len(pasted) < len(looks),
        "can_go_on": paste.can_go_on(review_pass),
    }


@require_http_methods(["GET", "HEAD", "POST"])
def repair(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, flagged = lookup.review_pass(request, pk, number)
    context = {"document": flagged.document, "pass": flagged, "repairing": True}
    if request.method != "POST":
        if (look := paste.repairable(flagged)) is None:
            return redirect("pass", pk, number)
        reviewers.require_cleared(pk, look)
        shown = {**context, "prompt": look.repair_prompt}
        return document_page(request, "review/repair.html", desk(flagged.document), shown)
    try:
        taken = paste.take_repair(flagged, _posted_reply(request), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "review/reply_form.html", context)
    tasks.enqueue(pk)
    return forms.go_to(request, pass_url(taken))


def _posted_reply(request: HttpRequest) -> str:
    reply = request.POST.get("reply", "").replace("\r\n", "\n")
    if not reply.strip():
        raise Refused("Paste your assistant's reply into the box first.")
    return reply


@require_safe
def download(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, found = lookup.review_pass(request, pk, number)
    prompt = paste.prompt_for(found).encode()
    return attachment(prompt, "text/plain; charset=utf-8", f"stet-prompt-{number}.txt")


urlpatterns = [
    path("documents/<uuid:pk>/passes/<int:number>/paste/", exchange, name="paste"),
    path("documents/<uuid:pk>/passes/<int:number>/go-on/", go_on, name="go-on"),
    path("documents/<uuid:pk>/passes/<int:number>/repair/", repair, name="repair"),
    path("documents/<uuid:pk>/passes/<int:number>/prompt.txt", download, name="prompt"),
]
