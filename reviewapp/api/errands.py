"""Work for models that is not a pass. Every kind is started, polled and pasted for alike."""

from datetime import datetime
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Query
from pydantic import BaseModel, Field

from reviewapp import models, tasks
from reviewapp.api.errand_kinds import NewErrand
from reviewapp.api.routing import DOCUMENT, EDITOR, PASTER, VIEWER, Key, Request, Routes, find
from reviewapp.api.shapes import Call, Cost, Given, Json, Paging, Prompt, fields_of, page_of, spent
from reviewapp.api.uploads import once
from reviewapp.core.errors import Refused
from reviewapp.core.wording import finding_id
from reviewapp.services import receipts, refining, reviewers
from reviewapp.services.errands import asking, control

routes = Routes(tags=["Errands"])
ERRAND = f"{DOCUMENT}/errands/{{int:number}}"


class ErrandReply(Given):
    step: str = Field(description="As it came with the prompt.")
    reply: str


class Errand(BaseModel):
    number: int
    revision: int
    kind: models.ErrandKind
    state: models.PassState = Field(description="Poll while it is `queued` or `running`.")
    steps: list[str] = Field(description="Those for which a reply can be pasted now.")
    progress: str
    error: str
    notice: str
    finding: str | None
    result: Json = Field(description="Depends on the kind, and may change with a release.")
    cost: Cost
    by: str
    created: datetime
    finished: datetime | None


class Taken(BaseModel):
    findings: list[str]


@routes.get(f"{DOCUMENT}/errands", auth=VIEWER, response=page_of(Errand))
def list_errands(request: Request, document: UUID, paging: Query[Paging]) -> Json:
    related = ("revision", "finding", "requested_by__user")
    rows = find(request, document).errands.select_related(*related)
    return paging.of(rows.defer("revision__text"), _shown)


@routes.post(f"{DOCUMENT}/errands", auth=EDITOR, response={202: Errand})
def start_errand(request: Request, document: UUID, body: NewErrand, key: Key = None) -> Json:
    """It changes no finding and no text, and uses none of the budget."""
    found = find(request, document)

    def act() -> receipts.Made:
        return receipts.Made(document, body.root.start(found, request.auth).number)

    return _set_going(found.errands.get(number=once(request, key, act, body).number))


@routes.get(ERRAND, auth=VIEWER, response=Errand)
def get_errand(request: Request, document: UUID, number: int) -> Json:
    return _shown(numbered(request, document, number))


@routes.get(f"{ERRAND}/calls", auth=VIEWER, response=page_of(Call))
def list_errand_calls(request: Request, document: UUID, number: int, paging: Query[Paging]) -> Json:
    """Each prompt, with its raw reply."""
    calls = numbered(request, document, number).calls.all()
    return paging.of(calls, lambda row: fields_of(row, "step reviewer prompt reply cut_off"))


@routes.get(f"{ERRAND}/prompt", auth=EDITOR, response=Prompt)
def get_errand_prompt(request: Request, document: UUID, number: int) -> Json:
    """What to paste into a chat assistant, while it is `waiting`."""
    found = numbered(request, document, number)
    if found.state != models.PassState.WAITING:
        raise Refused(f"Errand {number} is not waiting for a reply.")
    reviewers.require_cleared(document, models.Look(kind=models.LookKind.PASTE))
    return dict(found.awaited)


@routes.post(f"{ERRAND}/reply", auth=PASTER, response={202: Errand})
def paste_errand_reply(request: Request, document: UUID, number: int, body: ErrandReply) -> Json:
    found = numbered(request, document, number)
    asking.take_reply(found, body.step, body.reply, actor=request.auth)
    return _set_going(numbered(request, document, number))


@routes.post(f"{ERRAND}/cancel", auth=EDITOR, response=Errand)
def cancel_errand(request: Request, document: UUID, number: int) -> Json:
    asking.cancel(numbered(request, document, number), actor=request.auth)
    return _shown(numbered(request, document, number))


@routes.post(f"{ERRAND}/take", auth=EDITOR, response=Taken)
def take_errand_findings(request: Request, document: UUID, number: int) -> Taken:
    """Add to the ledger what a control run found, or what a run of refine found and left open."""
    found = numbered(request, document, number)
    if found.kind == models.ErrandKind.CONTROL:
        return Taken(findings=control.take(found, actor=request.auth))
    if proposal := models.Proposal.objects.filter(errand=found).first():
        numbers = refining.take(found, proposal.loose, actor=request.auth)
        return Taken(findings=[finding_id(each) for each in numbers])
    raise Refused("Only a finished control run or run of refine has findings to take.")


def numbered(request: Request, document: UUID, number: int) -> models.Errand:
    return get_object_or_404(find(request, document).errands, number=number)


def _set_going(row: models.Errand) -> Json:
    shown = _shown(row)
    tasks.enqueue_errand(row.pk)
    return shown


def _shown(row: models.Errand) -> Json:
    return fields_of(row, "number kind state progress error notice result created finished") | {
        "revision": row.revision.number,
        "steps": [row.awaited["step"]] if row.state == models.PassState.WAITING else [],
        "finding": finding_id(row.finding.number) if row.finding else None,
        "cost": spent(row.cost),
        "by": str(row.requested_by),
    }
