"""Documents: making, finding and reading them, and changing what they are held to."""

from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, Status, UploadedFile
from pydantic import BaseModel, Field

from reviewapp.api import shapes
from reviewapp.api.routing import (
    ADMIN,
    DOCUMENT,
    EDITOR,
    UPLOADER,
    VIEWER,
    Key,
    Request,
    Routes,
    find,
)
from reviewapp.api.shapes import Given, Json, Number, Paging, Verdict, fields_of, page_of
from reviewapp.api.uploads import content_of, once
from reviewapp.core import constraints
from reviewapp.core.budget import Standing
from reviewapp.core.vocabulary import Severity
from reviewapp.queries import overview
from reviewapp.queries.desk import Desk, desk
from reviewapp.services import documents, purging, receipts, uploading
from reviewapp.services.revisions import Incoming

routes = Routes(tags=["Documents"])


class Constraints(Given):
    word_limit: int | None = None
    required_sections: list[str] = Field(default=[])
    required_phrases: list[str] = Field(default=[])
    banned_phrases: list[str] = Field(default=[])


class Basics(Given):
    name: str | None = None
    bar: Severity | None = Field(default=None, description="The lowest severity that counts.")
    brief: str | None = Field(default=None, description="Audience, purpose and requirements.")
    is_confidential: bool | None = Field(
        default=None, description="Only cleared reviewers may see it."
    )


class Settings(Basics):
    """In a request, a setting that is null or left out stays as it is."""

    scope: str | None = None
    budget: int | None = Field(default=None, description="Full looks.")
    drafted_by: str | None = None
    constraints: Constraints | None = None
    checks_off: list[str] | None = None
    spending_cap: str | None = Field(
        default=None, description="US dollars, as in “2.50”. Empty is none."
    )


class NewDocument(Settings):
    text: str


class Search(Paging):
    search: str = Field(
        default="", description="Words that are all in the name or the latest text."
    )
    name: str | None = Field(default=None, description="The exact name.")


class Purge(Given):
    reason: str = ""
    revision: Number | None = Field(
        default=None, description="A withdrawn one. Default: the document."
    )


class Budget(BaseModel):
    limit: int
    used: int
    state: Standing
    warning: str


class DocumentSummary(BaseModel):
    id: UUID
    name: str
    revision: int = Field(description="The latest.")
    version: int = Field(description="Goes up with every change of any kind.")
    verdict: Verdict
    signed_by: str | None
    created: datetime
    changed: datetime
    withdrawn: datetime | None


class Document(DocumentSummary):
    settings: Settings
    budget: Budget
    summary: str
    advice: list[str]
    pending_pass: int | None = Field(description="One that has not ended. The verdict may change.")


@routes.get("/documents", auth=VIEWER, response=page_of(DocumentSummary))
def list_documents(request: Request, query: Query[Search]) -> Json:
    """The most recently changed first, without those that were withdrawn."""
    found = overview.documents(request.auth.team, query.search)
    if query.name is not None:
        found = found.filter(name=query.name)
    return query.together(found, lambda page: [_summary(each) for each in overview.desks(page)])


@routes.post("/documents", auth=UPLOADER, response={201: Document})
def create_document(request: Request, body: NewDocument, key: Key = None) -> Json:
    """From Markdown or plain text."""
    return _create(request, Incoming.of_text(body.text), body, key)


@routes.post("/documents/upload", auth=UPLOADER, response={201: Document})
def upload_document(
    request: Request, file: File[UploadedFile], form: Form[Basics], key: Key = None
) -> Json:
    """From a Word, PDF, OpenDocument, RTF, HTML, Markdown or text file."""
    return _create(
        request, Incoming.of_file(content_of(request, file, form), file.name or ""), form, key
    )


@routes.get(DOCUMENT, auth=VIEWER, response=Document)
def get_document(request: Request, document: UUID) -> Json:
    """With its verdict, as it stands now."""
    return shown(request, document)


@routes.patch(DOCUMENT, auth=EDITOR, response=Document)
def change_settings(request: Request, document: UUID, body: Settings) -> Json:
    documents.change(find(request, document), _settings(body), actor=request.auth)
    return shown(request, document)


@routes.post(f"{DOCUMENT}/purge", auth=ADMIN, response={204: None})
def purge_document(request: Request, document: UUID, body: Purge) -> Status[None]:
    """Erases the words for good. The audit trail keeps a record, and still verifies."""
    found = get_object_or_404(request.auth.team.documents, pk=document)
    purging.purge(found, actor=request.auth, reason=body.reason, revision=body.revision)
    return Status(204, None)


def shown(request: Request, document: UUID) -> Json:
    now = desk(find(request, document))
    row = now.document
    settings = {name: getattr(row, name) for name in Settings.model_fields}
    settings["spending_cap"] = "" if row.spending_cap is None else str(row.spending_cap)
    return _summary(now) | {
        "settings": settings,
        "budget": fields_of(now.budget, "limit used state warning"),
        "summary": now.tally,
        "advice": now.advice,
        "pending_pass": now.pending.number if now.pending else None,
    }


def _summary(now: Desk) -> Json:
    return fields_of(now.document, "id name version created changed withdrawn") | {
        "revision": now.revision.number,
        "verdict": shapes.verdict(now),
        "signed_by": str(now.sign_off.signer) if now.sign_off else None,
    }


def _settings(given: Basics) -> documents.Settings:
    values = given.model_dump(exclude={"text"}, exclude_none=True)
    if "constraints" in values:
        values["constraints"] = constraints.Constraints.from_json(values["constraints"])
    return documents.Settings(**values)


def _create(request: Request, incoming: Incoming, given: Basics, key: str | None) -> Json:
    def act() -> receipts.Made:
        return receipts.Made(uploading.create(incoming, _settings(given), actor=request.auth).pk, 1)

    made = once(request, key, act, given, incoming)
    return shown(request, made.document_id)
