"""Asking for a run of refine, and deciding on what it proposes."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewapp.core import growth
from reviewapp.core.errors import Refused
from reviewapp.core.redlines import Redliner
from reviewapp.core.refining.values import MOST_ROUNDS, USUAL_ROUNDS, Result
from reviewapp.core.wording import finding_id, listed
from reviewapp.models import Document, ErrandKind, PassState, Proposal
from reviewapp.queries.desk import desk
from reviewapp.queries.fixes import usual_reviewer, usual_writer
from reviewapp.services import refining
from reviewapp.web import errands, forms, lookup
from reviewapp.web.fixes import chosen_model, model_choices, numbers
from reviewapp.web.frame import document_page


@require_http_methods(["GET", "HEAD", "POST"])
def refine(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    now = desk(document)
    reviewer = usual_reviewer(now)
    context = {
        "document": document,
        "choices": model_choices(document),
        "full_looks": refining.full_looks(now),
        "most_rounds": MOST_ROUNDS,
        "usual_growth": f"{growth.SHARE:.0%} and {growth.FEWEST_ADDED} words",
        "values": {
            "reviewer": reviewer,
            "writer": usual_writer(now, reviewer),
            "rounds": USUAL_ROUNDS,
        },
    }
    if request.method != "POST":
        runs = document.errands.filter(kind=ErrandKind.REFINE).defer("given", "result", "awaited")
        context["runs"] = runs.select_related("proposal").order_by("-number")
        return document_page(request, "refine/refine.html", now, context)
    try:
        errand = refining.start(document, _options(request, document), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "refine/form.html", context)
    return errands.follow(request, errand)


@require_safe
def proposal(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    _, errand = lookup.errand(request, pk, number, kind=ErrandKind.REFINE)
    if errand.state != PassState.DONE:
        return forms.go_to(request, reverse("errand", args=[pk, number]))
    now, result = desk(errand.document), refining.result_of(errand)
    context = {
        "errand": errand,
        "result": result,
        "proposal": errand.proposal,
        "is_stale": now.revision.text_hash != errand.revision.text_hash,
        **_shown(result, errand.proposal, Redliner(errand.revision.text)),
    }
    return document_page(request, "refine/proposal.html", now, context)


@require_POST
def decide(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, errand = lookup.errand(request, pk, number, kind=ErrandKind.REFINE)
    try:
        accepted = [] if "decline" in request.POST else numbers(request, "hunk")
        if not accepted and "decline" not in request.POST:
            raise Refused("Tick the changes that you want, or decline them all.")
        decided = refining.decide(errand, accepted, actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "forms/message.html", {"document": errand.document})
    if decided.applied_in:
        messages.success(request, f"Revision {decided.applied_in} has the changes. Review it next.")
    if decided.loose:
        return forms.go_to(request, reverse("refine-result", args=[pk, number]))
    return forms.go_to(request, reverse("desk", args=[pk]))


@require_POST
def take(request: HttpRequest, pk: UUID, number: int) -> HttpResponse:
    actor, errand = lookup.errand(request, pk, number, kind=ErrandKind.REFINE)
    try:
        if "aside" in request.POST:
            refining.set_aside(errand, numbers(request, "problem"), actor=actor)
        else:
            added = refining.take(errand, numbers(request, "problem"), actor=actor)
            messages.success(
                request, f"Now among the findings: {listed([*map(finding_id, added)])}."
            )
    except Refused as refusal:
        return forms.refused(request, refusal, "forms/message.html", {"document": errand.document})
    return forms.go_to(request, reverse("refine-result", args=[pk, number]))


def _options(request: HttpRequest, document: Document) -> refining.Options:
    return refining.Options(
        reviewer=chosen_model(request, document, "reviewer"),
        writer=chosen_model(request, document, "writer"),
        rotate="rotate" in request.POST,
        draft="draft" in request.POST,
        rounds=forms.number(request, "rounds", "the rounds"),
        growth=forms.number(request, "growth", "the limit on growth"),
        cost_cap=request.POST.get("cost_cap", ""),
    )


def _shown(result: Result, decided: Proposal, redline: Redliner) -> dict[str, Any]:
    problems = {each.number: each for each in result.problems}
    # Until a person has decided, it is shown as if every change were accepted.
    accepted = set(decided.accepted if decided.is_decided else range(1, len(result.hunks) + 1))
    left = [each for each in result.problems if not each.is_settled_by(accepted)]
    can_take = {p.number for p in left if not p.is_known} - set(decided.taken)
    return {
        "hunks": [
            (index, redline(hunk.splice), [problems[n] for n in hunk.problems], index in accepted)
            for index, hunk in enumerate(result.hunks, 1)
        ],
        "left": left,
        "can_take": can_take if decided.is_decided else (),
        "trail": [
            {
                "round": turn,
                "fixes": [(problems[fix.number], fix) for fix in turn.fixes],
                "found": [problems[n] for n in turn.found],
                "resolved": [problems[n].label for n in turn.resolved],
            }
            for turn in result.trail
        ],
    }


RUN = "documents/<uuid:pk>/refine/<int:number>"
urlpatterns = [
    path("documents/<uuid:pk>/refine/", refine, name="refine"),
    path(f"{RUN}/", proposal, name="refine-result"),
    path(f"{RUN}/decide/", decide, name="decide-proposal"),
    path(f"{RUN}/take/", take, name="take-problems"),
]
