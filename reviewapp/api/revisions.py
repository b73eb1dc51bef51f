"""A document's revisions: adding, reading, comparing and going back."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import File, Form, Query, Status, UploadedFile
from pydantic import BaseModel, Field

from reviewapp import models, tasks
from reviewapp.api import documents
from reviewapp.api.downloads import download, file_of
from reviewapp.api.routing import DOCUMENT, EDITOR, UPLOADER, VIEWER, Key, Request, Routes, find
from reviewapp.api.shapes import Given, Json, Number, Paging, SeenRevision, fields_of, page_of
from reviewapp.api.uploads import content_of, once
from reviewapp.core.alignment import Edit, align
from reviewapp.services import editing, receipts, uploading, withdrawing
from reviewapp.services.reports import Exported
from reviewapp.services.revisions import Incoming

routes = Routes(tags=["Revisions"])
REVISION = f"{DOCUMENT}/revisions/{{int:revision}}"
_BYTES = "application/octet-stream"


class Following(Given):
    seen_revision: SeenRevision = None


class NewRevision(Following):
    text: str


class Pair(Paging):
    old: Number
    new: Number


class Revision(BaseModel):
    number: int
    filename: str
    format: str
    words: int
    text_hash: str
    file_hash: str
    notes: list[str] = Field(description="What was left unread, or deserves a warning.")
    how: str
    is_withdrawn: bool
    is_purged: bool
    by: str
    created: datetime


class RevisionText(Revision):
    text: str = Field(description="As Stet read it. Offsets count its Unicode code points.")


class Stretch(BaseModel):
    start: int
    end: int
    text: str


class Change(BaseModel):
    kind: Literal["changed", "inserted", "deleted", "moved"]
    old: Stretch
    new: Stretch


ADDED = {201: Revision, 200: Revision}
_UNGUARDED = Following()


@routes.get(f"{DOCUMENT}/revisions", auth=VIEWER, response=page_of(Revision))
def list_revisions(request: Request, document: UUID, paging: Query[Paging]) -> Json:
    rows = find(request, document).revisions.select_related("author__user")
    return paging.of(rows.defer("text", "sketch"), _shown)


@routes.post(f"{DOCUMENT}/revisions", auth=UPLOADER, response=ADDED)
def create_revision(
    request: Request, document: UUID, body: NewRevision, key: Key = None
) -> Status[Json]:
    """The latest revision's text again makes none, and gives that one with status 200."""
    return _add(request, document, Incoming.of_text(body.text), body, key)


@routes.post(f"{DOCUMENT}/revisions/upload", auth=UPLOADER, response=ADDED)
def upload_revision(
    request: Request,
    document: UUID,
    file: File[UploadedFile],
    form: Form[Following],
    key: Key = None,
) -> Status[Json]:
    """The same, from a file. A Word file's replies to Stet's comments are taken in."""
    return _add(
        request,
        document,
        Incoming.of_file(content_of(request, file, form), file.name or ""),
        form,
        key,
    )


@routes.get(REVISION, auth=VIEWER, response=RevisionText)
def get_revision(request: Request, document: UUID, revision: int) -> Json:
    found = numbered(request, document, revision)
    return _shown(found) | {"text": found.text}


@routes.get(f"{REVISION}/file", auth=VIEWER, openapi_extra=file_of(_BYTES))
def get_revision_file(request: Request, document: UUID, revision: int) -> HttpResponse:
    """The bytes that were uploaded."""
    found = numbered(request, document, revision)
    name = found.filename or f"revision-{revision}.{'txt' if found.format == 'text' else 'md'}"
    return download(Exported(bytes(found.upload.content), _BYTES, name))


@routes.post(f"{REVISION}/withdraw", auth=EDITOR, response=documents.Document)
def withdraw_revision(request: Request, document: UUID, revision: int) -> Json:
    """Take back the latest revision. With no earlier text, the whole document is put away."""
    found = numbered(request, document, revision)
    if withdrawing.withdraw(found.document, actor=request.auth, seen=revision):
        tasks.enqueue(document)
    return documents.shown(request, document)


@routes.post(f"{REVISION}/restore", auth=EDITOR, response=ADDED)
def restore_revision(
    request: Request, document: UUID, revision: int, body: Following = _UNGUARDED
) -> Status[Json]:
    """Bring its text back as the next revision."""
    found = numbered(request, document, revision).document
    return added(*editing.restore(found, revision, actor=request.auth, seen=body.seen_revision))


@routes.get(f"{DOCUMENT}/changes", auth=VIEWER, response=page_of(Change))
def compare_revisions(request: Request, document: UUID, query: Query[Pair]) -> Json:
    """Changes to whole sentences, in the order of the old text."""
    old, new = (numbered(request, document, each).text for each in (query.old, query.new))

    def change(edit: Edit) -> Json:
        return {"kind": edit.kind, "old": _stretch(old, *edit.old), "new": _stretch(new, *edit.new)}

    return query.of(align(old, new).edits, change)


def numbered(request: Request, document: UUID, revision: int) -> models.Revision:
    return get_object_or_404(find(request, document).revisions, number=revision)


def added(revision: models.Revision, is_new: bool) -> Status[Json]:
    return Status(201 if is_new else 200, _shown(revision))


def _add(
    request: Request, document: UUID, incoming: Incoming, given: Following, key: str | None
) -> Status[Json]:
    found = find(request, document)

    def act() -> receipts.Made:
        row, is_new = uploading.add(found, incoming, actor=request.auth, seen=given.seen_revision)
        return receipts.Made(document, row.number, is_new)

    made = once(request, key, act, given, incoming)
    return added(found.revisions.get(number=made.number), made.is_new)


def _shown(revision: models.Revision) -> Json:
    names = "number filename format words text_hash file_hash notes how is_withdrawn is_purged"
    return fields_of(revision, names) | {"by": str(revision.author), "created": revision.created}


def _stretch(text: str, start: int, end: int) -> Stretch:
    return Stretch(start=start, end=end, text=text[start:end])
