"""What every page of a document has around it: its name, its tabs and the budget meter."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from reviewapp.queries.desk import Desk
from reviewapp.web.next_step import next_step

# URL names that take the document's id, with their labels.
TABS = (
    ("desk", "Document"),
    ("findings", "Findings"),
    ("edit", "Edit"),
    ("history", "History"),
    ("opinions", "Second opinions"),
    ("report", "Report"),
    ("document-settings", "Settings"),
)


def standing(desk: Desk) -> dict[str, Any]:
    """The context of `documents/meter.html` and `desk/summary.html`."""
    budget = desk.budget
    looks = range(max(budget.limit, budget.used))
    return {
        "desk": desk,
        "document": desk.document,
        "step": next_step(desk),
        "meter": [
            "free" if look >= budget.used else "used" if look < budget.limit else "over"
            for look in looks
        ],
    }


def document_page(
    request: HttpRequest, template: str, desk: Desk, context: dict[str, Any], *, tab: str = ""
) -> HttpResponse:
    """Render a template that extends `documents/frame.html`."""
    tabs = [(reverse(name, args=[desk.document.pk]), label, name == tab) for name, label in TABS]
    return render(request, template, {**standing(desk), "tabs": tabs, **context})
