"""The report, its downloads, and the sign-off."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import path, reverse
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core.errors import Refused
from reviewapp.formats.report import STYLE_HASH
from reviewapp.queries.desk import desk
from reviewapp.services import four_eyes, reports, sign_offs
from reviewapp.web import forms, lookup
from reviewapp.web.downloads import attachment
from reviewapp.web.frame import document_page

_FORMS = {"pdf": "PDF", "docx": "Word", "html": "Web page", "md": "Markdown", "json": "JSON"}
_REPORT_POLICY = f"default-src 'none'; style-src {STYLE_HASH}; frame-ancestors 'self'"


@require_safe
def report(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    context = {"downloads": _FORMS, "lapsed": document.sign_offs.defer("report").last()}
    shown = {**context, "is_own_text": four_eyes.binds(actor, document)}
    return document_page(request, "shipping/report.html", desk(document), shown, tab="report")


@require_safe
@xframe_options_sameorigin
def report_itself(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    page = reports.page(document, actor=actor)
    return HttpResponse(page, headers={"Content-Security-Policy": _REPORT_POLICY})


@require_safe
def download(request: HttpRequest, pk: UUID, form: str) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    if form not in _FORMS:
        raise Http404
    try:
        exported = reports.export(document, form, actor=actor)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("report", pk)
    if exported.warnings and "anyway" not in request.GET:
        context = {"warnings": exported.warnings}
        return document_page(request, "shipping/warned.html", desk(document), context, tab="report")
    return attachment(exported.content, exported.content_type, exported.filename)


@require_POST
def sign_off(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        seen = forms.number(request, "seen", "the version") or 0
        override = request.POST.get("override", "")
        sign_offs.sign(document, actor=actor, seen_version=seen, override=override)
    except Refused as refusal:
        context = {"document": document, "desk": desk(document)}
        return forms.refused(request, refusal, "shipping/sign_form.html", context)
    return forms.go_to(request, reverse("report", args=[pk]))


urlpatterns = [
    path("documents/<uuid:pk>/report/", report, name="report"),
    path("documents/<uuid:pk>/report/page/", report_itself, name="report-page"),
    path("documents/<uuid:pk>/report.<slug:form>", download, name="report-download"),
    path("documents/<uuid:pk>/sign-off/", sign_off, name="sign-off"),
]
