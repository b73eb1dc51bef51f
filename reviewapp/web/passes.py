"""A pass while it runs, and its record afterwards."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp import tasks
from reviewapp.core.errors import Refused
from reviewapp.models import PassState
from reviewapp.queries.desk import desk
from reviewapp.services import passes
from reviewapp.web import forms, lookup
from reviewapp.web.frame import document_page
from reviewapp.web.next_step import pass_url


@require_safe
def record(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, found = lookup.review_pass(request, pk, number)
    now = desk(found.document)
    context = {"pass": now.passes[number - 1], "calls": found.calls.select_related("look")}
    return document_page(request, "passes/pass.html", now, context, tab="history")


@require_safe
def progress(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, found = lookup.review_pass(request, pk, number)
    if found.is_finished:
        return forms.go_to(request, reverse("document", args=[pk]))
    if found.state == PassState.WAITING:
        return forms.go_to(request, pass_url(found))
    if forms.is_htmx(request):
        return render(request, "passes/progress_text.html", {"pass": found})
    return document_page(request, "passes/progress.html", desk(found.document), {"pass": found})


@require_POST
def cancel(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, found = lookup.review_pass(request, pk, number)
    try:
        passes.cancel(found, actor=actor)
    except Refused as refusal:
        context = {"document": found.document, "pass": found}
        return forms.refused(request, refusal, "passes/cancel_form.html", context)
    tasks.enqueue(pk)  # A later pass may have been waiting behind it.
    messages.info(request, "The review was cancelled. It used none of the budget.")
    return forms.go_to(request, reverse("document", args=[pk]))


@require_POST
def resume(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, found = lookup.review_pass(request, pk, number)
    try:
        again = passes.resume(found, actor=actor)
    except Refused as refusal:
        context = {"document": found.document, "pass": found}
        return forms.refused(request, refusal, "passes/resume_form.html", context)
    tasks.enqueue(pk)
    return forms.go_to(request, pass_url(again))


@require_POST
def overrule(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, found = lookup.review_pass(request, pk, number)
    try:
        again = passes.overrule(found, actor=actor, reason=request.POST.get("reason", ""))
    except Refused as refusal:
        context = {"document": found.document, "pass": found}
        return forms.refused(request, refusal, "passes/overrule_form.html", context)
    tasks.enqueue(pk)
    return forms.go_to(request, pass_url(again))


_PASS = "documents/<uuid:pk>/passes/<int:number>"
urlpatterns = [
    path(f"{_PASS}/", record, name="pass"),
    path(f"{_PASS}/progress/", progress, name="progress"),
    path(f"{_PASS}/cancel/", cancel, name="cancel-pass"),
    path(f"{_PASS}/resume/", resume, name="resume-pass"),
    path(f"{_PASS}/overrule/", overrule, name="overrule"),
]
