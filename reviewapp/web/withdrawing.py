"""Taking back a wrong upload."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_POST

from reviewapp import tasks
from reviewapp.core.errors import Refused
from reviewapp.queries.desk import desk
from reviewapp.services import withdrawing
from reviewapp.web import forms, lookup
from reviewapp.web.next_step import pass_url


@require_POST
def withdraw(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        seen = forms.number(request, "seen", "the revision") or 0
        carrying = withdrawing.withdraw(document, actor=actor, seen=seen)
    except Refused as refusal:
        context = {"document": document, "desk": desk(document)}
        return forms.refused(request, refusal, "documents/withdraw_form.html", context)
    if seen == 1:
        messages.success(request, f"“{document.name}” is withdrawn.")
        return forms.go_to(request, reverse("home"))
    messages.success(request, f"Revision {seen} is withdrawn, and the text before it is back.")
    tasks.enqueue(pk)
    return forms.go_to(request, pass_url(carrying) if carrying else reverse("document", args=[pk]))


urlpatterns = [path("documents/<uuid:pk>/withdraw/", withdraw, name="withdraw")]
