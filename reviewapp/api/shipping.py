"""Signing off, the report and the copy for Word."""

from datetime import datetime
from uuid import UUID

from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel, Field

from reviewapp import models
from reviewapp.api.downloads import download, file_of
from reviewapp.api.routing import APPROVER, DOCUMENT, VIEWER, Request, Routes, find
from reviewapp.api.shapes import Given, Json, Number, Paging, fields_of, page_of
from reviewapp.core.verdict import Decision
from reviewapp.core.wording import finding_id
from reviewapp.formats.report import CONTENT_TYPES
from reviewapp.formats.sarif import CONTENT_TYPE as SARIF
from reviewapp.formats.word import CONTENT_TYPE as WORD
from reviewapp.services import reports, sarif, sign_offs, word

routes = Routes(tags=["Shipping"])


class NewSignOff(Given):
    reason: str = Field(
        default="", description="Why, if the verdict is not `ship`. It is an override."
    )
    seen_version: Number | None = Field(
        default=None,
        description="The document's `version` as you saw it. If that has changed, `stale`.",
    )


class Export(BaseModel):
    format: str = Field(default="json", json_schema_extra={"enum": [*CONTENT_TYPES, "sarif"]})
    path: str = Field(default="", description="For SARIF: where the file is in your repository.")


class SignOff(BaseModel):
    id: int
    document: UUID
    revision: int
    by: str
    decision: Decision = Field(description="The verdict when it was signed.")
    override: str
    waved_through: list[str]
    created: datetime
    lapsed: datetime | None
    lapse_cause: str


_PLAINLY = NewSignOff()


@routes.get(f"{DOCUMENT}/sign-offs", auth=VIEWER, response=page_of(SignOff))
def list_sign_offs(request: Request, document: UUID, paging: Query[Paging]) -> Json:
    rows = find(request, document).sign_offs.select_related("signer__user", "revision")
    return paging.of(rows.defer("report", "revision__text"), shown)


@routes.post(f"{DOCUMENT}/sign-offs", auth=APPROVER, response={201: SignOff})
def sign_off(request: Request, document: UUID, body: NewSignOff = _PLAINLY) -> Json:
    """Sign the latest revision, which freezes its report."""
    found, seen = find(request, document), body.seen_version
    return shown(sign_offs.sign(found, actor=request.auth, seen_version=seen, override=body.reason))


@routes.get(
    f"{DOCUMENT}/report", auth=VIEWER, openapi_extra=file_of(*CONTENT_TYPES.values(), SARIF)
)
def export_report(request: Request, document: UUID, query: Query[Export]) -> HttpResponse:
    """While a sign-off stands this is the signed report, but SARIF is always the present ledger."""
    found = find(request, document)
    if query.format == "sarif":
        return download(sarif.export(found, actor=request.auth, path=query.path))
    return download(reports.export(found, query.format, actor=request.auth))


@routes.get(f"{DOCUMENT}/word", auth=VIEWER, openapi_extra=file_of(WORD))
def export_word_copy(request: Request, document: UUID) -> HttpResponse:
    """The latest revision, with its open findings as comments."""
    return download(word.export(find(request, document), actor=request.auth))


def shown(row: models.SignOff) -> Json:
    return fields_of(row, "id decision override created lapsed lapse_cause") | {
        "document": row.document_id,
        "revision": row.revision.number,
        "by": str(row.signer),
        "waved_through": [finding_id(each) for each in row.waved_through],
    }
