"""The team: its people, its reviewers and its audit trail."""

from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Query
from pydantic import BaseModel, Field

from reviewapp import models
from reviewapp.api.routing import APPROVER, DOCUMENT, VIEWER, Request, Routes
from reviewapp.api.shapes import Json, Paging, Person, fields_of, page_of, person
from reviewapp.core.hashing import read_head
from reviewapp.queries import verifying

routes = Routes(tags=["Team"])


class Me(Person):
    team: str


class Reviewer(BaseModel):
    name: str
    is_default: bool
    model: str | None = Field(default=None, description="Null unless you are an admin.")
    api_base: str | None = Field(default=None, description="Null unless you are an admin.")


class AuditRecord(BaseModel):
    number: int
    action: str
    by: str
    document: UUID | None
    summary: str
    created: datetime
    hash: str


class Head(BaseModel):
    head: str = Field(
        default="", description="A report's `NUMBER:HASH`, which must be in the trail."
    )


class Break(BaseModel):
    record: int | None
    what: str


class Verification(BaseModel):
    is_whole: bool
    records: int
    head: str
    breaks: list[Break]


@routes.get("/me", auth=VIEWER, response=Me)
def get_me(request: Request) -> Json:
    """Whom the token acts as."""
    return person(request.auth) | {"team": request.auth.team.name}


@routes.get("/members", auth=VIEWER, response=page_of(Person))
def list_members(request: Request, paging: Query[Paging]) -> Json:
    members = request.auth.team.members.filter(is_active=True)
    return paging.of(members.select_related("user").order_by("pk"), person)


@routes.get("/reviewers", auth=VIEWER, response=page_of(Reviewer))
def list_reviewers(request: Request, paging: Query[Paging]) -> Json:
    """They are set up in the browser. A key is never shown."""
    is_admin = request.auth.may(models.Role.ADMIN)
    names = "name is_default model api_base" if is_admin else "name is_default"
    return paging.of(request.auth.team.reviewers.all(), lambda row: fields_of(row, names))


@routes.get("/audit", auth=APPROVER, response=page_of(AuditRecord))
def list_audit_records(request: Request, paging: Query[Paging]) -> Json:
    """The whole team's, oldest first."""
    return paging.of(request.auth.team.audit_events.defer("detail", "covers"), _record)


@routes.get(f"{DOCUMENT}/audit", auth=VIEWER, response=page_of(AuditRecord))
def list_document_audit_records(request: Request, document: UUID, paging: Query[Paging]) -> Json:
    """One document's, even after it was purged."""
    found = get_object_or_404(request.auth.team.documents, pk=document)
    return paging.of(found.audit_events.defer("detail", "covers"), _record)


@routes.get("/audit/verification", auth=APPROVER, response=Verification)
def verify_audit_trail(request: Request, query: Query[Head]) -> Json:
    """Look for an altered, removed or reordered record."""
    found = verifying.verify(request.auth.team, read_head(query.head) if query.head else None)
    breaks = [fields_of(each, "record what") for each in found.breaks]
    return fields_of(found, "records head") | {"is_whole": not breaks, "breaks": breaks}


def _record(row: models.AuditEvent) -> Json:
    who = {"by": row.actor_name, "document": row.document_id}
    return fields_of(row, "number action summary created hash") | who
