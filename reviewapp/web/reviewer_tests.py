"""Testing the reviewers, and the 11/10 probe."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core import limits
from reviewapp.core.errors import Refused
from reviewapp.core.scoring import USUAL_ROWS, Row, labelled_rows
from reviewapp.models import Document, Errand, ErrandKind, LookKind, PassState
from reviewapp.queries import reviewer_tests
from reviewapp.queries.desk import desk
from reviewapp.services.errands import calibration, probe
from reviewapp.web import forms, lookup
from reviewapp.web.errands import ERRAND, follow
from reviewapp.web.frame import document_page


@require_safe
def section(request: HttpRequest, pk: UUID) -> HttpResponse:
    _, document = lookup.document(request, pk)
    context = _section(document)
    if forms.is_htmx(request):
        return render(request, "reviewer_tests/section.html", context)
    context |= {"part": "reviewer_tests/section.html"}
    return document_page(request, "disputes/alone.html", desk(document), context)


@require_POST
def start_calibration(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        seed = forms.number(request, "seed", "the seed")
        seed = calibration.USUAL_SEED if seed is None else seed
        names, rows = request.POST.getlist("tested"), _rows(request, seed)
        return follow(
            request, calibration.start(document, names, actor=actor, seed=seed, rows=rows)
        )
    except Refused as refusal:
        return forms.refused(request, refusal, "reviewer_tests/test_form.html", _section(document))


@require_POST
def start_probe(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        return follow(request, probe.start(document, request.POST.get("reviewer", ""), actor=actor))
    except Refused as refusal:
        return forms.refused(request, refusal, "reviewer_tests/probe_form.html", _section(document))


@require_safe
def calibration_result(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, errand = lookup.errand(request, pk, number, kind="calibration", state=PassState.DONE)
    scores = errand.result["reviewers"]
    context = {
        "errand": errand,
        "result": errand.result,
        "scores": [(each["name"], reviewer_tests.measures(each)) for each in scores],
        "plants": [
            (plant, [each["name"] for each in scores if not each["error"] and each["hits"][index]])
            for index, plant in enumerate(errand.result["planted"])
        ],
        "how_to_read": reviewer_tests.HOW_TO_READ,
    }
    template = "reviewer_tests/calibration.html"
    return document_page(request, template, desk(errand.document), context, tab="opinions")


@require_safe
def probe_result(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, errand = lookup.errand(request, pk, number, kind="probe", state=PassState.DONE)
    template = "reviewer_tests/probe.html"
    return document_page(request, template, desk(errand.document), _probed(errand), tab="opinions")


def _rows(request: HttpRequest, seed: int) -> list[Row]:
    if not (file := request.FILES.get("set")):
        return []
    if (file.size or 0) > limits.FILE_BYTES:
        raise Refused("The labelled set is larger than 50 MB, which is the limit.")
    most = forms.number(request, "rows", "the number of rows")
    return labelled_rows(file.read(), USUAL_ROWS if most is None else most, seed)


def _probed(errand: Errand | None) -> dict[str, Any]:
    if errand is None or not errand.result:
        return {"probe": errand}
    share, reading = reviewer_tests.probe_share, reviewer_tests.probe_reading
    return {"probe": errand, "share": share(errand.result), "reading": reading(errand.result)}


def _section(document: Document) -> dict[str, Any]:
    saved = list(document.team.reviewers.values_list("name", flat=True))
    tests = document.errands.filter(kind=ErrandKind.CALIBRATION).defer("given")
    return {
        "document": document,
        "models": saved,
        "tests": tests.select_related("revision").defer("revision__text"),
        "values": {
            "reviewer": saved[0] if saved else LookKind.PASTE,
            "seed": calibration.USUAL_SEED,
            "rows": USUAL_ROWS,
        },
        **_probed(probe.used(document)),
    }


urlpatterns = [
    path("documents/<uuid:pk>/reviewer-tests/", section, name="reviewer-tests"),
    path("documents/<uuid:pk>/calibrate/", start_calibration, name="calibrate"),
    path("documents/<uuid:pk>/probe/", start_probe, name="probe"),
    path(f"{ERRAND}/calibration/", calibration_result, name="calibration-result"),
    path(f"{ERRAND}/probe/", probe_result, name="probe-result"),
]
