"""What a document is called, and what it is held to."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from reviewapp.core.budget import MOST_LOOKS
from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Document
from reviewapp.queries.desk import desk
from reviewapp.services import documents
from reviewapp.web import forms, lookup
from reviewapp.web.frame import document_page

_BARS = (
    (Severity.BLOCKER, "Only what would do harm", "Harm, loss or exposure, or a defeated purpose."),
    (Severity.MAJOR, "Anything that misleads", "Also a broken requirement. Right for most work."),
    (Severity.MINOR, "Every real error", "Even a slip that misleads nobody."),
    (Severity.POLISH, "Style as well", "A reviewer never runs out of these."),
)
_FIELDS = ("name", "bar", "brief", "scope", "budget", "drafted_by")


def settings_context(document: Document) -> dict[str, Any]:
    """For a form that includes `documents/terms_fields.html`."""
    values = {field: getattr(document, field) for field in _FIELDS}
    return {"document": document, "bars": _BARS, "most_looks": MOST_LOOKS, "values": values}


def posted_settings(request: HttpRequest) -> documents.Settings:
    """A field that the form does not have stays as it is."""
    posted, bar = request.POST, request.POST.get("bar")
    if bar is not None and bar not in list(Severity):
        raise Refused("Choose what counts from the list.")
    return documents.Settings(
        name=posted.get("name"),
        bar=Severity(bar) if bar else None,
        scope=posted.get("scope"),
        brief=posted.get("brief"),
        budget=forms.number(request, "budget", "the budget"),
        drafted_by=posted.get("drafted_by"),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    context = settings_context(document)
    if request.method != "POST":
        template = "documents/settings.html"
        return document_page(request, template, desk(document), context, tab="document-settings")
    try:
        documents.change(document, posted_settings(request), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "documents/settings_form.html", context)
    messages.success(request, "The settings are saved.")
    return forms.go_to(request, reverse("document", args=[pk]))


urlpatterns = [path("documents/<uuid:pk>/settings/", edit, name="document-settings")]
