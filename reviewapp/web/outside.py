"""Adding a finding by hand, or from an outside tool's report."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from reviewapp.core import limits
from reviewapp.core.claims import Passage
from reviewapp.core.errors import Refused
from reviewapp.core.grounding import Locator
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Document, Revision
from reviewapp.services import importing, outside
from reviewapp.services.changing import typed
from reviewapp.web import forms, lookup
from reviewapp.web.typesetting.selecting import selected

# Characters. A few paragraphs: a finding about more than that points at nothing.
_LONGEST_PASSAGE = 5000


@require_POST
def add_finding(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    posted = request.POST
    try:
        if posted.get("severity") not in list(Severity):
            raise Refused("Choose how serious it is from the list.")
        revision = _seen(request, document)
        added = outside.add_own(
            revision,
            Severity(posted["severity"]),
            posted.get("title", ""),
            posted.get("why", ""),
            _passages(request, revision),
            actor=actor,
            anyway=forms.insists(request),
        )
    except Refused as refusal:
        form, context = "outside/add_form.html", {"document": document}
        return forms.refused(request, refusal, form, context, anyway="Add it anyway")
    return _done(request, pk, added)


@require_POST
def import_report(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        if not (upload := request.FILES.get("report")):
            raise Refused("Choose the file that the tool wrote.")
        added = importing.import_report(
            _seen(request, document),
            upload.read(limits.FILE_BYTES + 1),
            actor=actor,
            file=request.POST.get("about", ""),
            anyway=forms.insists(request),
        )
    except Refused as refusal:
        form, context = "outside/import_form.html", {"document": document}
        return forms.refused(request, refusal, form, context, anyway="Import it anyway")
    return _done(request, pk, added)


def _seen(request: HttpRequest, document: Document) -> Revision:
    number = forms.number(request, "seen", "the revision") or 0
    return document.revisions.filter(number=number).first() or document.latest_revision()


def _passages(request: HttpRequest, revision: Revision) -> tuple[Passage, ...]:
    words, text = typed(request.POST.get("words", ""), "passage", _LONGEST_PASSAGE), revision.text
    if not words:
        return ()
    earlier, plain = forms.number(request, "earlier", "the place"), revision.format == "text"
    if earlier is not None and (span := selected(text, words, earlier, plain=plain)):
        return (Passage(text[slice(*span)], span),)
    passages = Locator(text).ground([words], request.POST.get("title", ""))
    if not all(each.span for each in passages):
        raise Refused(
            "Those words are not in the text. Copy them exactly, or leave the passage empty if "
            "something is missing."
        )
    return passages


def _done(request: HttpRequest, pk: UUID, added: outside.Added) -> HttpResponse:
    messages.success(request, " ".join(added.lines))
    return forms.go_to(request, reverse("desk", args=[pk]))


urlpatterns = [
    path("documents/<uuid:pk>/findings/add/", add_finding, name="add-finding"),
    path("documents/<uuid:pk>/findings/import/", import_report, name="import-report"),
]
