"""Making and revoking the tokens with which programs use the API."""

from django.contrib import messages
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from reviewapp.core.errors import Refused
from reviewapp.services import tokens
from reviewapp.web import forms, lookup


@require_http_methods(["GET", "HEAD", "POST"])
def manage(request: HttpRequest) -> HttpResponse:
    actor, secret = lookup.member(request), ""
    if request.method == "POST":
        try:
            # Shown in this answer: carrying it through a redirect would mean storing it.
            secret = tokens.make(request.POST.get("name", ""), actor=actor)
        except Refused as refusal:
            return forms.refused(request, refusal, "tokens/form.html", {})
    shown = tokens.managed_by(actor).order_by(F("revoked").desc(nulls_first=True), "-pk")
    context = {"tokens": shown, "actor": actor, "secret": secret}
    return render(request, "tokens/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    actor = lookup.member(request)
    token = get_object_or_404(tokens.managed_by(actor), pk=pk)
    tokens.revoke(token, actor=actor)
    messages.info(request, f"“{token.name}” was revoked. It no longer works.")
    return forms.go_to(request, reverse("tokens"))


urlpatterns = [
    path("tokens/", manage, name="tokens"),
    path("tokens/<int:pk>/revoke/", revoke, name="revoke-token"),
]
