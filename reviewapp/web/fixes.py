"""Asking for fixes, and deciding on them."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import retarget

from reviewapp.core.errors import Refused
from reviewapp.core.redlines import Redline, Redliner
from reviewapp.models import Document, ErrandKind, Fix, FixState, LookKind
from reviewapp.models.jobs import UNFINISHED
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.fixes import usual_writer
from reviewapp.queries.ledger import Entry
from reviewapp.services import fixes
from reviewapp.web import errands, forms, lookup
from reviewapp.web.frame import document_page


@dataclass(frozen=True)
class Shown:
    fix: Fix
    entry: Entry
    redlines: list[Redline]  # Empty unless it was made for the present text.


def model_choices(document: Document) -> list[tuple[str, str, str]]:
    """Each one's value, label and hint."""
    models = (
        (each.name, each.name, f"Stet sends the text to {each.api_base or each.model}.")
        for each in document.team.reviewers.all()
    )
    paste = "Copy a prompt into a new chat, and paste the reply back."
    return [*models, (LookKind.PASTE.value, "My own chat assistant", paste)]


def chosen_model(request: HttpRequest, document: Document, field: str) -> str:
    name = request.POST.get(field, "")
    if name not in (value for value, _, _ in model_choices(document)):
        raise Refused(f"Choose a {field} that is set up.")
    return name


def numbers(request: HttpRequest, field: str) -> list[int]:
    given = request.POST.getlist(field)
    if not all(each.isdecimal() and len(each) < 10 for each in given):
        raise Refused("That form could not be read. Reload the page.")
    return [int(each) for each in given]


@require_http_methods(["GET", "HEAD", "POST"])
def suggest(request: HttpRequest, pk: UUID, number: int | None = None) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now = desk(document)
    context: dict[str, Any] = {
        "document": document,
        "action": request.path,
        "choices": model_choices(document),
        "values": {"writer": usual_writer(now)},
    }
    if request.method != "POST":
        try:
            context["entries"] = fixes.to_fix(now, number)
        except Refused as refusal:
            context["nothing"] = str(refusal)
        return document_page(request, "fixes/suggest.html", now, context)
    try:
        writer = chosen_model(request, document, "writer")
        errand = fixes.suggest(document, writer, actor=actor, finding=number)
    except Refused as refusal:
        return forms.refused(request, refusal, "fixes/suggest_form.html", context)
    return errands.follow(request, errand)


@require_safe
def result(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    lookup.errand(request, pk, number, kind=ErrandKind.FIXES)
    return forms.go_to(request, reverse("fixes", args=[pk]))


@require_safe
def show(request: HttpRequest, pk: UUID) -> HttpResponse:
    _, document = lookup.document(request, pk)
    now = desk(document)
    return document_page(request, "fixes/fixes.html", now, _listing(now))


@require_POST
def decide(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    posted = request.POST
    try:
        match posted.get("decision"):
            case "accept":
                fixes.accept(document, number, actor=actor)
            case "edit":
                fixes.accept(document, number, actor=actor, wording=posted.getlist("new"))
            case "reject":
                fixes.reject(document, number, actor=actor, reason=posted.get("reason", ""))
            case "reconsider":
                fixes.reconsider(document, number, actor=actor)
            case _:
                raise Refused("Accept the fix, edit it or reject it.")
    except Refused as refusal:
        context = {"document": document, "typed": [*posted.getlist("new"), posted.get("reason")]}
        return forms.refused(request, refusal, "fixes/refused.html", context)
    if not forms.is_htmx(request):
        return forms.go_to(request, f"{reverse('fixes', args=[pk])}#fix-{number}")
    context = {**_listing(desk(document), only=number), "document": document}
    return retarget(render(request, "fixes/decided.html", context), f"#fix-{number}")


@require_POST
def apply(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        revision = fixes.apply(document, numbers(request, "fix"), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "forms/message.html", {"document": document})
    made = f"Revision {revision.number} has the fixes. A review will tell whether they worked."
    messages.success(request, made)
    return forms.go_to(request, reverse("desk", args=[pk]))


def _listing(now: Desk, only: int | None = None) -> dict[str, Any]:
    document, redline = now.document, Redliner(now.revision.text)
    same_text = {each.pk for each in now.revisions if each.text_hash == now.revision.text_hash}
    entries = {n: entry for entry in now.entries for n in (entry.number, *entry.aliases)}
    rows = document.fixes.select_related("finding").order_by("-errand", "pk")
    current: list[Shown] = []
    earlier: list[Shown] = []
    accepted = []
    for fix in rows:
        is_current = fix.revision_id in same_text and fix.state != FixState.APPLIED
        if is_current and fix.state == FixState.ACCEPTED:
            accepted.append(fix.pk)
        if only in (None, fix.pk):
            lines = [redline(each) for each in fix.splices if is_current]
            (current if is_current else earlier).append(
                Shown(fix, entries[fix.finding.number], lines)
            )
    asked = document.errands.filter(kind=ErrandKind.FIXES).defer("given", "result", "awaited")
    return {
        "desk": now,
        "current": current,
        "earlier": earlier,
        "accepted": accepted,
        "under_way": asked.filter(state__in=UNFINISHED),
        "errands": asked,
    }


DOCUMENT = "documents/<uuid:pk>"
urlpatterns = [
    path(f"{DOCUMENT}/fixes/", show, name="fixes"),
    path(f"{DOCUMENT}/fixes/suggest/", suggest, name="suggest-fixes"),
    path(f"{DOCUMENT}/fixes/suggest/<int:number>/", suggest, name="suggest-fix"),
    path(f"{DOCUMENT}/fixes/<int:number>/", decide, name="decide-fix"),
    path(f"{DOCUMENT}/fixes/apply/", apply, name="apply-fixes"),
    path(f"{DOCUMENT}/errands/<int:number>/fixes/", result, name="fixes-result"),
]
