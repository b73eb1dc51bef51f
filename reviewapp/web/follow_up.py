"""The optional second prompt of a pasted pass, which re-checks the fixes."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods

from reviewapp.core.errors import Refused
from reviewapp.queries.desk import desk
from reviewapp.services import follow_ups
from reviewapp.web import forms, lookup
from reviewapp.web.frame import document_page


@require_http_methods(["GET", "HEAD", "POST"])
def exchange(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, review_pass = lookup.review_pass(request, pk, number)
    document, findings = review_pass.document, reverse("findings", args=[pk])
    context = {"document": document, "action": request.path, "button": "Apply the answers"}
    if request.method != "POST":
        now = desk(document)
        if now.follow_up is None or now.follow_up.review_pass_id != review_pass.pk:
            return redirect(findings)
        shown = {**context, "prompt": now.follow_up.prompt}
        return document_page(request, "follow_up/follow_up.html", now, shown)
    try:
        taken = follow_ups.take_reply(
            document, request.POST.get("reply", ""), actor=actor, number=number
        )
    except Refused as refusal:
        return forms.refused(request, refusal, "paste/reply_form.html", context)
    messages.success(request, f"The re-check is in: {taken.outcome}")
    return forms.go_to(request, findings)


urlpatterns = [
    path("documents/<uuid:pk>/passes/<int:number>/follow-up/", exchange, name="follow-up")
]
