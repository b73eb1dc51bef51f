"""Frozen reports: any past sign-off's for the team, and a signed one by link for anyone."""

from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlsplit
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewapp.core.errors import Refused
from reviewapp.formats.report import STYLE_HASH
from reviewapp.models import Role, Share, SignOff
from reviewapp.queries.desk import desk
from reviewapp.services import reports, shares
from reviewapp.web import forms, lookup
from reviewapp.web.downloads import attachment
from reviewapp.web.frame import document_page

View = Callable[..., HttpResponse]

_FORMS = {"pdf": "PDF", "docx": "Word", "html": "Web page", "md": "Markdown", "json": "JSON"}
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_FRAMED = {
    "Content-Security-Policy": f"default-src 'none'; style-src {STYLE_HASH}; "
    "frame-ancestors 'self'",
    "X-Frame-Options": "SAMEORIGIN",
}
# The address is the secret, so it must reach neither a search engine nor another site.
_UNLISTED = {"X-Robots-Tag": "noindex, nofollow, noarchive", "Referrer-Policy": "no-referrer"}


def _frozen(
    request: HttpRequest,
    sign_off: SignOff,
    export: Callable[[str], reports.Exported],
    context: dict[str, Any],
) -> HttpResponse:
    """One address gives the page, the report in its frame (?framed) and the files (?format=)."""
    name = reports.frozen(sign_off, "html")["document"]
    context = {**context, "sign_off": sign_off, "name": name, "downloads": _FORMS}
    if "framed" in request.GET:
        return HttpResponse(reports.frozen_page(sign_off), headers=_FRAMED)
    if form := request.GET.get("format"):
        if form not in _FORMS:
            raise Http404
        try:
            exported = export(form)
        except Refused as refusal:
            return render(request, "sharing/frozen.html", context | {"refusal": refusal})
        if not exported.warnings or "anyway" in request.GET:
            return attachment(exported.content, exported.content_type, exported.filename)
        context |= {"warnings": exported.warnings, "form": form}
    return render(request, "sharing/frozen.html", context)


@require_safe
def signed_report(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    keys = dict(enumerate(document.sign_offs.values_list("pk", flat=True), 1))
    try:
        if number not in keys:
            raise Refused("This document has no such sign-off. Here is its report as it stands.")
        signed = document.sign_offs.get(pk=keys[number])
        return _frozen(
            request,
            signed,
            lambda form: reports.export_signed(signed, form, actor=actor),
            {"document": document},
        )
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("report", pk)


def _unlisted(view: View) -> View:
    @wraps(view)
    def respond(request: HttpRequest, token: str) -> HttpResponse:
        response = view(request, token)
        for name, value in _UNLISTED.items():
            response[name] = value
        return response

    return respond


@login_not_required
@require_safe
@_unlisted
def shared_report(request: HttpRequest, token: str) -> HttpResponse:
    share = shares.opened_by(token)
    if share is None:
        return render(request, "sharing/gone.html", status=404)
    context = {"expires": share.expires}
    return _frozen(request, share.sign_off, lambda form: shares.export(share, form), context)


@require_http_methods(["GET", "HEAD", "POST"])
def links(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    lookup.require(actor, Role.APPROVER)
    context: dict[str, Any] = {"days": shares.DEFAULT_DAYS, "most_days": shares.MOST_DAYS}
    if request.method == "POST":
        label = request.POST.get("label", "")
        try:
            days = forms.number(request, "days", "the days") or 0
            _, token = shares.make(document, actor=actor, days=days, label=label)
            context["link"] = request.build_absolute_uri(reverse("shared-report", args=[token]))
            context["is_local"] = urlsplit(context["link"]).hostname in _THIS_COMPUTER
        except Refused as refusal:
            context |= {"refusal": refusal, "label": label, "days": request.POST.get("days", "")}
    made = Share.objects.filter(sign_off__document=document)
    context["shares"] = made.select_related("made_by__user")
    context["working"] = set((shares.working() & made).values_list("pk", flat=True))
    response = document_page(request, "sharing/links.html", desk(document), context, tab="report")
    response.status_code = 422 if "refusal" in context else 200
    return response


@require_POST
def revoke(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    lookup.require(actor, Role.APPROVER)
    shares.revoke(get_object_or_404(Share, pk=number, sign_off__document=document), actor=actor)
    messages.success(request, "The link no longer works. Files already downloaded are unaffected.")
    return forms.go_to(request, reverse("share-links", args=[pk]))


urlpatterns = [
    path("documents/<uuid:pk>/sign-offs/<int:number>/", signed_report, name="signed-report"),
    path("documents/<uuid:pk>/links/", links, name="share-links"),
    path("documents/<uuid:pk>/links/<int:number>/revoke/", revoke, name="revoke-share"),
    path("shared/<slug:token>/", shared_report, name="shared-report"),
]
