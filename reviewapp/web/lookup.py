"""Who is asking, and for what. Another team's things are not found, rather than forbidden."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from reviewapp.core.errors import Forbidden
from reviewapp.models import Document, Errand, Member, Pass, Role
from reviewapp.services import access


def member(request: HttpRequest) -> Member:
    members = Member.objects.select_related("user", "team").order_by("pk")
    found = members.filter(user__pk=request.user.pk or 0).first()
    if found is None:
        raise PermissionDenied("You are not in a team. Ask an admin to add you.")
    return found


def require(actor: Member, role: Role) -> None:
    """For a page that only shows. Services check for themselves."""
    try:
        access.require(actor, role)
    except Forbidden as refusal:
        raise PermissionDenied(str(refusal)) from None


def document(request: HttpRequest, pk: UUID) -> tuple[Member, Document]:
    actor = member(request)
    return actor, get_object_or_404(actor.team.documents, pk=pk, purged=None)


def review_pass(request: HttpRequest, pk: UUID, number: int) -> tuple[Member, Pass]:
    actor, found = document(request, pk)
    return actor, get_object_or_404(found.passes, number=number)


def errand(request: HttpRequest, pk: UUID, number: int, **wanted: str) -> tuple[Member, Errand]:
    actor, found = document(request, pk)
    return actor, get_object_or_404(found.errands, number=number, **wanted)
