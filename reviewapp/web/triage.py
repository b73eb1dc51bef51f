"""One address for every action on one finding or on a selection, and for undoing it."""

import re
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path
from django.views.decorators.http import require_POST

from reviewapp.core.advice import READING_ORDER
from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Document, Member
from reviewapp.services import comments, corrections, decisions
from reviewapp.services.decisions import Decided, Target
from reviewapp.web import forms, lookup
from reviewapp.web.decisions import changes

# A finding's number and its stamp. They all share one field, since Django caps a form's fields.
_NAMED = re.compile(r"([0-9]{1,9})=(\S+)")
_FORMS = {
    "let-stand": "findings/triage/let_stand.html",
    "rate": "findings/triage/rate.html",
    "assign": "findings/triage/assign.html",
    "comment": "findings/triage/comment.html",
}


def controls(actor: Member) -> dict[str, Any]:
    """The context of the filters and of the forms that all cards share."""
    members = Member.objects.filter(team=actor.team_id).select_related("user")
    return {
        "me": actor,
        "teammates": sorted(members, key=lambda each: (each != actor, str(each).casefold())),
        "severities": list(Severity),
        "statuses": READING_ORDER,
        "triage_forms": _FORMS,
    }


@require_POST
def triage(request: HttpRequest, pk: UUID) -> HttpResponse:
    actor, document = lookup.document(request, pk)
    try:
        targets = _targets(request, document)
        done = _act(request, document, targets, actor)
    except Refused as refusal:
        form = _FORMS.get(request.POST.get("do", ""), "forms/message.html")
        context = {**controls(actor), "document": document}
        return forms.refused(request, refusal, form, context, anyway="Decide anyway")
    return changes(request, done, [each.number for each in targets])


def _act(request: HttpRequest, document: Document, targets: list[Target], actor: Member) -> Decided:
    given, reason = request.POST, request.POST.get("reason", "")
    match given.get("do"):
        case "confirm":
            return decisions.confirm_fixes(targets, actor=actor)
        case "reopen":
            return decisions.reopen_all(targets, actor=actor)
        case "let-stand":
            is_risk = given.get("as") == "risk"
            return decisions.let_all_stand(targets, actor=actor, reason=reason, is_risk=is_risk)
        case "rate":
            return decisions.rate_all(targets, _severity(request), actor=actor, reason=reason)
        case "assign":
            return comments.assign_all(targets, _assignee(request, actor), actor=actor)
        case "comment" if len(targets) == 1:
            # A comment decides nothing, so it is never stale.
            target = Target(document, targets[0].number)
            return comments.comment(target, given.get("text", ""), actor=actor)
        case "undo" if not targets:
            return corrections.undo_act(document, given.get("act", ""), actor=actor)
    raise Refused("Choose a finding, and what to do with it.")


def _targets(request: HttpRequest, document: Document) -> list[Target]:
    targets = {}
    for each in request.POST.get("findings", "").split():
        if not (named := _NAMED.fullmatch(each)):
            raise Refused("That selection could not be read. Reload the page and select again.")
        number = int(named[1])
        targets[number] = Target(document, number, "" if forms.insists(request) else named[2])
    return list(targets.values())


def _severity(request: HttpRequest) -> Severity:
    try:
        return Severity(request.POST.get("severity", ""))
    except ValueError:
        raise Refused("Choose how serious it is.") from None


def _assignee(request: HttpRequest, actor: Member) -> Member | None:
    if request.POST.get("assignee") == "nobody":
        return None
    pk = forms.number(request, "assignee", "the person") or 0
    if member := actor.team.members.select_related("user").filter(pk=pk).first():
        return member
    raise Refused("Choose someone in this team.")


urlpatterns = [path("documents/<uuid:pk>/triage/", triage, name="triage")]
