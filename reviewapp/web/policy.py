"""The team's policy, and its saved bars and briefs."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from reviewapp.core.budget import MOST_LOOKS
from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Role, Team
from reviewapp.services import policy
from reviewapp.web import forms, lookup
from reviewapp.web.document_settings import BARS

_SWITCHES = ("four_eyes", "paste_sees_confidential")
_FIELDS = ("name", "default_bar", "default_budget", "house_rules", *_SWITCHES)


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    context = _context(actor.team)
    if request.method != "POST":
        return render(request, "team/policy.html", context)
    lookup.require(actor, Role.ADMIN)
    posted = request.POST
    ticked: dict[str, Any] = {name: name in posted for name in _SWITCHES}
    ticked["cleared"] = posted.getlist("cleared")
    try:
        wanted = policy.Policy(
            name=posted.get("name", ""),
            default_bar=_bar(posted.get("default_bar", "")),
            default_budget=forms.number(request, "default_budget", "the budget"),
            spending_cap=posted.get("spending_cap"),
            house_rules=posted.get("house_rules"),
            **ticked,
        )
        policy.change(wanted, actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "team/policy_form.html", context | {"kept": ticked})
    messages.success(request, "The policy is saved.")
    return forms.go_to(request, reverse("policy"))


@require_http_methods(["GET", "HEAD", "POST"])
def presets(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    saved = list(actor.team.presets.all())
    edited = next((each for each in saved if each.name == request.GET.get("edit")), None)
    values = vars(edited) if edited else {"bar": actor.team.default_bar}
    context = {"saved": saved, "edited": edited, "bars": BARS, "values": values}
    if request.method != "POST":
        return render(request, "team/presets.html", context)
    lookup.require(actor, Role.ADMIN)
    name, bar, brief, scope = (request.POST.get(n, "") for n in ("name", "bar", "brief", "scope"))
    try:
        policy.save_preset(name, _bar(bar), brief, scope, actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "team/preset_form.html", context)
    messages.success(request, "Saved. It is offered whenever a review is set up.")
    return forms.go_to(request, reverse("presets"))


@require_POST
def remove_preset(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    try:
        policy.remove_preset(request.POST.get("name", ""), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "forms/message.html", {})
    return forms.go_to(request, reverse("presets"))


def _bar(name: str) -> Severity:
    if name not in list(Severity):
        raise Refused("Choose what counts from the list.")
    return Severity(name)


def _context(team: Team) -> dict[str, Any]:
    reviewers = list(team.reviewers.all())
    values = {name: getattr(team, name) for name in _FIELDS} | {
        "spending_cap": "" if team.spending_cap is None else str(team.spending_cap),
        "cleared": [each.name for each in reviewers if each.sees_confidential],
    }
    return {"reviewers": reviewers, "bars": BARS, "most_looks": MOST_LOOKS, "values": values}


urlpatterns = [
    path("team/policy/", edit, name="policy"),
    path("team/briefs/", presets, name="presets"),
    path("team/briefs/remove/", remove_preset, name="remove-preset"),
]
