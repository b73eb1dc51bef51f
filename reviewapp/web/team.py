"""The team's members, and invitations to it."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from reviewapp.core.errors import Refused
from reviewapp.models import Role
from reviewapp.services import members
from reviewapp.web import forms, lookup
from reviewapp.web.signing_in import site

_ROLES = {
    Role.VIEWER: "Reads documents, findings and reports.",
    Role.EDITOR: "Also adds revisions, asks for reviews and decides findings.",
    Role.APPROVER: "Also signs off.",
    Role.ADMIN: "Also manages members, reviewers and the policy.",
}
_INVITING: dict[str, Any] = {"roles": _ROLES, "values": {"role": Role.EDITOR}}


@require_safe
def show(request: HttpRequest) -> HttpResponse:
    team = lookup.member(request).team
    everyone = team.members.select_related("user").order_by("user__name", "pk")
    context = {
        "team": team,
        "members": [each for each in everyone if each.is_active],
        "former": [each for each in everyone if not each.is_active],
        "invitations": members.open_invitations().filter(team=team),
    }
    return render(request, "team/members.html", context | _INVITING)


@require_POST
def invite(request: HttpRequest) -> HttpResponse:
    actor, email = lookup.member(request), request.POST.get("email", "")
    try:
        token = members.invite(email, request.POST.get("role", ""), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "team/invite_form.html", _INVITING)
    address = reverse("invitation", args=[token])
    return _link(request, f"Invitation for {email}", address, members.INVITATION_DAYS)


@require_POST
def revoke(request: HttpRequest) -> HttpResponse:
    try:
        members.revoke(_posted(request, "invitation"), actor=lookup.member(request))
    except Refused as refusal:
        return _refused(request, refusal)
    return _done(request, "That invitation no longer works.")


@require_POST
def change_role(request: HttpRequest) -> HttpResponse:
    actor, role = lookup.member(request), request.POST.get("role", "")
    try:
        member = members.change_role(_posted(request, "member"), role, actor=actor)
    except Refused as refusal:
        return _refused(request, refusal)
    return _done(request, f"{member} now has the {member.role} role.")


@require_POST
def remove(request: HttpRequest) -> HttpResponse:
    try:
        member = members.remove(_posted(request, "member"), actor=lookup.member(request))
    except Refused as refusal:
        return _refused(request, refusal)
    return _done(request, f"{member} was removed and signed out. What they did stays on record.")


@require_POST
def reset_link(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    try:
        member, address = members.reset_link(_posted(request, "member"), actor=actor)
    except Refused as refusal:
        return _refused(request, refusal)
    return _link(request, f"New password for {member}", address, 1)


def _posted(request: HttpRequest, field: str) -> int:
    return forms.number(request, field, f"the {field}") or 0


def _refused(request: HttpRequest, refusal: Refused) -> HttpResponse:
    return forms.refused(request, refusal, "forms/message.html", {})


def _done(request: HttpRequest, text: str) -> HttpResponse:
    messages.success(request, text)
    return forms.go_to(request, reverse("team"))


def _link(request: HttpRequest, title: str, address: str, days: int) -> HttpResponse:
    """In the answer itself: to survive a redirect it would have to be stored."""
    link = {"link": site(request) + address, "days": days, "is_local": not settings.STET_URL}
    return render(request, "team/link.html", {"title": title, **link})


urlpatterns = [
    path("team/", show, name="team"),
    path("team/invite/", invite, name="invite"),
    path("team/revoke/", revoke, name="revoke-invitation"),
    path("team/role/", change_role, name="change-role"),
    path("team/remove/", remove, name="remove-member"),
    path("team/reset-link/", reset_link, name="reset-link"),
]
