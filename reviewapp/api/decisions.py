"""What a person decides about a finding. Each answer has the finding and the verdict after it."""

from uuid import UUID

from django.shortcuts import get_object_or_404
from pydantic import BaseModel, Field

from reviewapp.api import findings, shapes
from reviewapp.api.findings import FINDING, Finding, Id
from reviewapp.api.routing import EDITOR, Request, Routes, find
from reviewapp.api.shapes import FindingId, Given, Json, Verdict, number_of
from reviewapp.core.rulings import Ruling
from reviewapp.core.vocabulary import Origin, Severity
from reviewapp.queries.desk import desk
from reviewapp.services import comments, corrections, rulings
from reviewapp.services.decisions import Target

routes = Routes(tags=["Decisions"])


class Seen(Given):
    seen_stamp: str = Field(
        default="", description="Its `stamp` as you saw it. If that has changed, `stale`."
    )


class NewDecision(Seen):
    decision: Ruling
    reason: str = Field(default="", description="It appears in the report.")
    severity: Severity | None = Field(default=None, description="With `rate`, and only then.")


class Relabel(Seen):
    origin: Origin


class Merge(Seen):
    other: FindingId


class Split(Seen):
    sighting: int = Field(description="The `id` of one of the finding's sightings.")


class NewComment(Seen):
    text: str


class Assignment(Seen):
    member: int | None = Field(description="A member's `id`, or null for nobody.")


class Outcome(BaseModel):
    finding: Finding
    verdict: Verdict


_UNGUARDED = Seen()


@routes.post(f"{FINDING}/decide", auth=EDITOR, response=Outcome)
def decide_finding(request: Request, document: UUID, finding: Id, body: NewDecision) -> Json:
    """`confirm` says that it is fixed; `reopen`, that it is not or should not stand."""
    target = _target(request, document, finding, body)
    rulings.rule(
        [target], body.decision, actor=request.auth, reason=body.reason, severity=body.severity
    )
    return _outcome(target)


@routes.post(f"{FINDING}/relabel", auth=EDITOR, response=Outcome)
def relabel_finding(request: Request, document: UUID, finding: Id, body: Relabel) -> Json:
    """Correct where it came from."""
    target = _target(request, document, finding, body)
    corrections.relabel(target, body.origin, actor=request.auth)
    return _outcome(target)


@routes.post(f"{FINDING}/merge", auth=EDITOR, response=Outcome)
def merge_findings(request: Request, document: UUID, finding: Id, body: Merge) -> Json:
    """The two are one problem. The older id lives on."""
    target = _target(request, document, finding, body)
    corrections.merge(target, number_of(body.other), actor=request.auth)
    return _outcome(target)


@routes.post(f"{FINDING}/split", auth=EDITOR, response=Outcome)
def split_finding(request: Request, document: UUID, finding: Id, body: Split) -> Json:
    """One of its sightings is of another problem, and becomes a finding of its own."""
    target = _target(request, document, finding, body)
    corrections.split(target, body.sighting, actor=request.auth)
    return _outcome(target)


@routes.post(f"{FINDING}/undo", auth=EDITOR, response=Outcome)
def undo_decision(request: Request, document: UUID, finding: Id, body: Seen = _UNGUARDED) -> Json:
    """Take back the latest decision, if no review has built on it."""
    target = _target(request, document, finding, body)
    corrections.undo(target, actor=request.auth)
    return _outcome(target)


@routes.post(f"{FINDING}/comment", auth=EDITOR, response=Outcome)
def comment_on_finding(request: Request, document: UUID, finding: Id, body: NewComment) -> Json:
    target = _target(request, document, finding, body)
    comments.comment(target, body.text, actor=request.auth)
    return _outcome(target)


@routes.post(f"{FINDING}/assign", auth=EDITOR, response=Outcome)
def assign_finding(request: Request, document: UUID, finding: Id, body: Assignment) -> Json:
    target = _target(request, document, finding, body)
    members = request.auth.team.members.filter(is_active=True)
    assignee = None if body.member is None else get_object_or_404(members, pk=body.member)
    comments.assign(target, assignee, actor=request.auth)
    return _outcome(target)


def _target(request: Request, document: UUID, finding: str, given: Seen) -> Target:
    found, number = find(request, document), number_of(finding)
    get_object_or_404(found.findings, number=number)
    return Target(found, number, given.seen_stamp)


def _outcome(target: Target) -> Json:
    now = desk(target.document)
    finding = findings.shown(now.entry(target.number), now)
    return {"finding": finding, "verdict": shapes.verdict(now)}
