"""For leads: the register of sign-offs, and read-only links to a signed report."""

from datetime import date, datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Query
from pydantic import BaseModel, Field

from reviewapp import models
from reviewapp.api import shipping
from reviewapp.api.routing import APPROVER, DOCUMENT, Request, Routes, find
from reviewapp.api.shapes import Given, Json, Number, Paging, fields_of, page_of
from reviewapp.core.verdict import Decision
from reviewapp.queries import register
from reviewapp.services import shares

routes = Routes(tags=["Shipping"])


class Signed(Paging):
    since: date | None = None
    until: date | None = None
    member: Number | None = Field(default=None, description="The signer's `id`.")
    decision: Decision | None = None


class NewLink(Given):
    days: int = shares.DEFAULT_DAYS
    label: str = Field(default="", description="Whom it is for. Only the team sees it.")


class Concern(BaseModel):
    label: str
    detail: str


class RegisterEntry(shipping.SignOff):
    name: str = Field(description="The document's.")
    concerns: list[Concern] = Field(description="What deserves a look, in words that may change.")


class Link(BaseModel):
    id: int
    sign_off: int
    label: str
    by: str
    is_working: bool
    created: datetime
    expires: datetime
    revoked: datetime | None


class MadeLink(Link):
    url: str = Field(description="It can't be had again.")


_USUAL = NewLink()


@routes.get("/sign-offs", auth=APPROVER, response=page_of(RegisterEntry))
def list_register(request: Request, query: Query[Signed]) -> Json:
    """The whole team's sign-offs, newest first."""

    def entry(row: models.SignOff) -> Json:
        concerns = [vars(each) for each in register.Row(row).concerns]
        return shipping.shown(row) | {"name": row.document.name, "concerns": concerns}

    filters = register.Filters(query.since, query.until, query.member, query.decision or "")
    rows = register.matching(request.auth.team, filters)
    rows = rows.select_related("document", "revision", "signer__user")
    return query.of(rows.defer("revision__text", "revision__sketch"), entry)


@routes.get(f"{DOCUMENT}/links", auth=APPROVER, response=page_of(Link))
def list_links(request: Request, document: UUID, paging: Query[Paging]) -> Json:
    """Newest first."""
    made = models.Share.objects.filter(sign_off__document=find(request, document))
    return paging.of(made.select_related("made_by__user"), _shown)


@routes.post(f"{DOCUMENT}/links", auth=APPROVER, response={201: MadeLink})
def create_link(request: Request, document: UUID, body: NewLink = _USUAL) -> Json:
    """Share the signed report with anyone who has the link, until it expires or is revoked."""
    found = find(request, document)
    share, token = shares.make(found, actor=request.auth, days=body.days, label=body.label)
    url = request.build_absolute_uri(reverse("shared-report", args=[token]))
    return _shown(share) | {"url": url}


@routes.post(f"{DOCUMENT}/links/{{int:link}}/revoke", auth=APPROVER, response=Link)
def revoke_link(request: Request, document: UUID, link: int) -> Json:
    share = get_object_or_404(models.Share, pk=link, sign_off__document=find(request, document))
    shares.revoke(share, actor=request.auth)
    share.refresh_from_db()
    return _shown(share)


def _shown(share: models.Share) -> Json:
    return fields_of(share, "id label created expires revoked") | {
        "sign_off": share.sign_off_id,
        "by": str(share.made_by),
        "is_working": shares.working().filter(pk=share.pk).exists(),
    }
