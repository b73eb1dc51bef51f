"""The first screen: start a document, or go on with one."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core.errors import Refused
from reviewapp.models import Document
from reviewapp.queries.desk import desk
from reviewapp.queries.lookalikes import lookalike
from reviewapp.services import documents, revisions, sample
from reviewapp.services.revisions import Incoming
from reviewapp.web import forms, lookup
from reviewapp.web.incoming import incoming, kept
from reviewapp.web.next_step import next_step

# Each row's verdict is worked out from its whole ledger, so a page holds a screenful and no more.
_PER_PAGE = 15


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    latest = lookup.member(request).team.documents.filter(withdrawn=None).order_by("-changed")
    page = Paginator(latest, _PER_PAGE).get_page(request.GET.get("page"))
    rows = [(each, next_step(each)) for each in map(desk, page)]
    return render(request, "home/home.html", {"page": page, "rows": rows})


@require_POST
def create(request: HttpRequest) -> HttpResponse:
    actor, read = lookup.member(request), None
    try:
        read = incoming(request)
        if read is None:
            raise Refused("Choose a file, or paste the text.")
        if revises := request.POST.get("revises"):
            return _add_revision(request, revises, read)
        if not forms.insists(request) and (like := lookalike(actor.team, read.reading.text)):
            return _offer(request, like, read)
        name = request.POST.get("name", "").strip() or None
        document = documents.create(read, documents.Settings(name=name), actor=actor)
    except Refused as refusal:
        if isinstance(refusal, documents.NameTaken):
            refusal = Refused(
                "There is already a document with that name. Give this one another name, or open "
                "that one from your documents and add this as its next revision."
            )
        return forms.refused(request, refusal, "home/new_form.html", {"kept": kept(read)})
    return forms.go_to(request, reverse("review", args=[document.pk]))


def _offer(request: HttpRequest, like: Document, read: Incoming) -> HttpResponse:
    text = f"This looks like a revision of “{like.name}”. Adding it there keeps its findings."
    instead = ("revises", str(like.pk), "Add it as the next revision")
    message = forms.Message(text, "stale", 409, "No, it is a new document", instead)
    return forms.answer(request, message, "home/new_form.html", {"kept": kept(read)})


def _add_revision(request: HttpRequest, pk: str, read: Incoming) -> HttpResponse:
    try:
        actor, document = lookup.document(request, UUID(pk))
    except ValueError:
        raise Http404 from None
    revision, added = revisions.add(document, read, actor=actor)
    said = "Added as" if added else "That text is already here, as"
    messages.success(request, f"{said} revision {revision.number}.")
    return forms.go_to(request, reverse("review" if added else "document", args=[document.pk]))


@require_POST
def open_sample(request: HttpRequest) -> HttpResponse:
    try:
        document = sample.open_sample(actor=lookup.member(request))
    except Refused as refusal:
        return forms.refused(request, refusal, "home/sample_form.html", {})
    return forms.go_to(request, reverse("document", args=[document.pk]))


urlpatterns = [
    path("", home, name="home"),
    path("documents/new/", create, name="new-document"),
    path("sample/", open_sample, name="sample"),
]
