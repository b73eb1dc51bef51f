"""A document's revisions: listing them, comparing two, and going back to one."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core.errors import Refused
from reviewapp.models import Revision, Role
from reviewapp.queries import growth
from reviewapp.queries.desk import Desk, desk
from reviewapp.services import editing
from reviewapp.web import forms, lookup
from reviewapp.web.downloads import attachment
from reviewapp.web.frame import document_page
from reviewapp.web.redlines import compared

_MADE: dict[str, str] = {
    Revision.How.EDITOR: "Edited in Stet",
    Revision.How.FIXES: "Made from accepted fixes",
    Revision.How.REFINE: "Made from a refined proposal",
    Revision.How.RESTORED: "Restored from revision {}",
    Revision.How.AFTER_WITHDRAWAL: "Revision {} again, after a withdrawal",
}


@require_safe
def listing(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now = desk(document)
    rows, first_with, words = [], dict[str, int](), now.revisions[0].words
    for each in now.revisions:
        source = first_with.setdefault(each.text_hash, each.number)
        made = _MADE.get(each.how, "Uploaded" if each.filename else "Pasted").format(source)
        change = f"{each.words - words:+,}" if words != each.words else ""
        rows.append({"revision": each, "made": made, "change": change})
        words = each.words
    context = {
        "rows": rows[::-1],
        "warnings": growth.warnings(now.revisions),
        "may_edit": actor.may(Role.EDITOR),
    }
    return document_page(request, "compare/revisions.html", now, context, tab="history")


@require_safe
def compare(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now = desk(document)
    new = _chosen(request, "to", now, now.revision.number)
    old = _chosen(request, "from", now, max(new.number - 1, 1))
    context = {
        "old": old,
        "new": new,
        "comparison": compared(old.text, new.text),
        "side_by_side": request.GET.get("view") == "sides",
        "warnings": growth.warnings(now.revisions[: max(old.number, new.number)]),
        "may_restore": actor.may(Role.EDITOR) and old.text_hash != now.revision.text_hash,
    }
    return document_page(request, "compare/compare.html", now, context, tab="history")


def _chosen(request: HttpRequest, name: str, now: Desk, default: int) -> Revision:
    wanted = request.GET.get(name) or str(default)
    for each in now.revisions:
        if str(each.number) == wanted:
            return each
    raise Http404


@require_POST
def restore(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    earlier = get_object_or_404(document.revisions.defer("text"), number=number)
    try:
        seen = (
            None if forms.insists(request) else forms.number(request, "seen", "the revision") or 0
        )
        revision, added = editing.restore(document, number, actor=actor, seen=seen)
    except Refused as refusal:
        context = {"document": document, "desk": desk(document), "old": earlier}
        form = "compare/restore_form.html"
        return forms.refused(request, refusal, form, context, anyway="Restore it anyway")
    if not added:
        messages.info(request, f"Revision {revision.number} already has that text.")
        return forms.go_to(request, reverse("revisions", args=[pk]))
    messages.success(request, f"Revision {number} is back, as revision {revision.number}.")
    return forms.go_to(request, reverse("review", args=[pk]))


@require_safe
def original(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, document = lookup.document(request, pk)
    revision = get_object_or_404(document.revisions.defer("text"), number=number)
    name = revision.filename or f"revision-{number}.{'txt' if revision.format == 'text' else 'md'}"
    # Never its own type: an uploaded web page must not run as one of Stet's.
    return attachment(bytes(revision.upload.content), "application/octet-stream", name)


_REVISIONS = "documents/<uuid:pk>/revisions"
urlpatterns = [
    path("documents/<uuid:pk>/compare/", compare, name="compare"),
    path(f"{_REVISIONS}/", listing, name="revisions"),
    path(f"{_REVISIONS}/<int:number>/restore/", restore, name="restore"),
    path(f"{_REVISIONS}/<int:number>/original/", original, name="original"),
]
