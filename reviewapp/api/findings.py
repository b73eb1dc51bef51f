"""The ledger: reading it, and adding findings from outside a review."""

from datetime import datetime
from typing import Annotated
from uuid import UUID

from django.http import Http404
from ninja import File, Form, Path, Query, UploadedFile
from pydantic import BaseModel, Field

from reviewapp import models
from reviewapp.api import shapes
from reviewapp.api.routing import DOCUMENT, EDITOR, UPLOADER, VIEWER, Request, Routes, find
from reviewapp.api.shapes import Given, Json, Paging, Person, SeenRevision, fields_of, page_of
from reviewapp.api.uploads import content_of
from reviewapp.core.errors import Refused
from reviewapp.core.grounding import Locator
from reviewapp.core.vocabulary import Origin, Severity, Source, Status
from reviewapp.core.wording import finding_id
from reviewapp.queries.comments import comments_on
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry
from reviewapp.queries.result import finding_json
from reviewapp.services import decisions, importing, outside

routes = Routes(tags=["Findings"])
FINDING = f"{DOCUMENT}/findings/{{finding}}"
Id = Annotated[str, Path(pattern=shapes.FINDING_ID, example="F3")]
# A few paragraphs, in a few places: a finding about more than that points at nothing.
_Quote = Annotated[str, Field(min_length=1, max_length=5000)]
_MOST_QUOTES = 10


class Filter(Paging):
    status: Status | None = None
    in_the_way: bool = Field(default=False, description="Only those that keep it from shipping.")


class NewFinding(Given):
    severity: Severity
    title: str
    why: str = ""
    quotes: list[_Quote] = Field(
        default=[], max_length=_MOST_QUOTES, description="Words of the text. None, for an omission."
    )
    seen_revision: SeenRevision = None


class Import(Given):
    about: str = Field(default="", description="Which file, if the report is about several.")
    seen_revision: SeenRevision = None


class Quote(BaseModel):
    text: str
    start: int | None = Field(description="In the latest revision. Null if it is not there.")
    end: int | None


class Finding(BaseModel):
    id: str
    status: Status
    severity: Severity
    at_bar: bool
    kind: str = Field(description="Whether it is evidence or opinion.")
    title: str
    why: str
    quotes: list[Quote]
    origin: Origin
    since: int = Field(description="The first revision of which it is true.")
    basis: Source = Field(description="Who or what gave it its status.")
    note: str
    caused_by: str | None
    aliases: list[str] = Field(description="Findings merged into it. Their ids lead here.")
    assignee: Person | None
    stamp: str = Field(description="Opaque. Send it as `seen_stamp` with a decision.")


class Sighting(BaseModel):
    id: int
    source: Source
    reviewer: str
    severity: Severity
    title: str
    why: str
    quotes: list[str]


class Event(BaseModel):
    what: str
    source: Source
    revision: int
    pass_number: int | None
    note: str
    by: str | None


class Comment(BaseModel):
    author: str
    text: str
    created: datetime


class FindingHistory(Finding):
    sightings: list[Sighting]
    events: list[Event]
    comments: list[Comment]


class Added(BaseModel):
    opened: list[str]
    joined: list[str] = Field(description="Findings that were there, and are now reported again.")
    let_stand: list[str] = Field(description="The same, of those that a person has let stand.")
    messages: list[str]


@routes.get(f"{DOCUMENT}/findings", auth=VIEWER, response=page_of(Finding))
def list_findings(request: Request, document: UUID, query: Query[Filter]) -> Json:
    """Every finding that the document ever had, by id."""
    now = desk(find(request, document))
    entries = [each for each in now.entries if query.status in (None, each.status)]
    if query.in_the_way:
        numbers = set(now.verdict.in_the_way)
        entries = [each for each in entries if each.number in numbers]
    return query.of(entries, lambda entry: shown(entry, now))


@routes.post(f"{DOCUMENT}/findings", auth=EDITOR, response=Added)
def add_finding(request: Request, document: UUID, body: NewFinding) -> Added:
    revision = _seen(find(request, document), body.seen_revision)
    locator = Locator(revision.text)
    passages = [each for quote in body.quotes for each in locator.ground([quote], body.title)]
    if not all(each.span for each in passages):
        raise Refused("A quote is not in the text. Copy it exactly, or give none for an omission.")
    said = (body.severity, body.title, body.why)
    return _added(outside.add_own(revision, *said, passages, actor=request.auth))


@routes.post(f"{DOCUMENT}/imports", auth=UPLOADER, response=Added)
def import_findings(
    request: Request, document: UUID, file: File[UploadedFile], form: Form[Import]
) -> Added:
    """From a SARIF, Vale or LanguageTool report. The same report again adds nothing."""
    revision, content = (
        _seen(find(request, document), form.seen_revision),
        content_of(request, file, form),
    )
    return _added(importing.import_report(revision, content, actor=request.auth, file=form.about))


@routes.get(FINDING, auth=VIEWER, response=FindingHistory)
def get_finding(request: Request, document: UUID, finding: Id) -> Json:
    now = desk(find(request, document))
    entry = entry_of(now, finding)
    comments = comments_on(document, [entry]).get(entry.pk, [])
    return shown(entry, now) | {
        "sightings": [fields_of(each, " ".join(Sighting.model_fields)) for each in entry.sightings],
        "events": [
            fields_of(each, "what source revision pass_number note")
            | {"by": str(each.actor) if each.actor else None}
            for each in entry.events
        ],
        "comments": [fields_of(each, "author text created") for each in comments],
    }


def entry_of(now: Desk, finding: str) -> Entry:
    try:
        return now.entry(shapes.number_of(finding))
    except Refused:
        raise Http404 from None


def shown(entry: Entry, now: Desk) -> Json:
    return finding_json(entry, None) | {
        "at_bar": entry.severity.meets(now.terms.bar),
        "assignee": shapes.person(entry.assignee) if entry.assignee else None,
        "stamp": decisions.stamp(entry, now.revision),
    }


def _seen(document: models.Document, number: int | None) -> models.Revision:
    if number is None:
        return document.latest_revision()
    if found := document.revisions.filter(number=number).first():
        return found
    raise Refused(f"This document has no revision {number}.")


def _added(added: outside.Added) -> Added:
    return Added(
        opened=[finding_id(each) for each in added.opened],
        joined=[finding_id(each) for each in added.joined],
        let_stand=[finding_id(each) for each in added.let_stand],
        messages=added.lines,
    )
