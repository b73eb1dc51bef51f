"""What a person does with an errand: ask for it, paste a reply for it, call it off."""

from collections.abc import Mapping
from typing import Any

from django.utils import timezone

from reviewapp.core.errors import Refused
from reviewapp.models import Action, Document, Errand, ErrandKind, Member, PassState
from reviewapp.models.jobs import UNFINISHED
from reviewapp.services import audit, rates, reviewers
from reviewapp.services.changing import changing
from reviewapp.services.paste import checked_reply
from reviewapp.services.running.leases import lease_end

_ROUTE = ("kind", "name", "model", "api_base", "reviewer_id")


def start(
    document: Document,
    kind: ErrandKind,
    roles: Mapping[str, str],
    given: dict[str, Any] | None = None,
    *,
    actor: Member,
    finding: int | None = None,
) -> Errand:
    """`roles` gives each part a reviewer's name, or "paste". `finding` is a primary key.

    Asking again for one that is under way gives that one, so a double click pays once.
    """
    with changing(document, actor) as locked:
        looks = {role: reviewers.chosen(name, locked, actor) for role, name in roles.items()}
        wanted = {
            "kind": kind,
            "revision": locked.latest_revision(),
            "finding_id": finding,
            "given": given or {},
            "roles": {
                role: {name: getattr(look, name) for name in _ROUTE} for role, look in looks.items()
            },
        }
        for each in locked.errands.filter(state__in=UNFINISHED, kind=kind):
            if all(getattr(each, name) == value for name, value in wanted.items()):
                return each
        rates.allow_job(actor)
        errand = Errand(document=locked, number=locked.errands.count() + 1, **wanted)
        errand.requested_by, errand.state, errand.lease_ends = actor, PassState.QUEUED, lease_end()
        errand.take_terms(locked)
        errand.save()
        names = sorted({look.name for look in looks.values()})
        summary = f"Asked for: {_named(errand)}"
        audit.record(Action.ERRAND_REQUESTED, summary, actor=actor, document=locked, by=names)
        return errand


def take_reply(errand: Errand, step: str, reply: str, *, actor: Member) -> None:
    reply = checked_reply(reply)
    if not reply.strip():
        raise Refused("Paste your assistant's reply into the box first.")
    with changing(errand.document, actor) as locked:
        current = locked.errands.get(pk=errand.pk)
        if current.calls.filter(step=step, reply=reply).exists():
            return  # A double click.
        if current.state != PassState.WAITING or current.awaited["step"] != step:
            raise Refused("That prompt is no longer waiting for a reply. Reload the page.")
        call = current.calls.create(
            **current.awaited, reviewer="paste", is_pasted=True, reply=reply
        )
        current.state, current.lease_ends = PassState.QUEUED, lease_end()
        current.awaited, current.attempts = {}, 0
        current.save()
        summary = f"Pasted a reply for: {_named(current)}"
        audit.record(Action.REPLY_PASTED, summary, actor=actor, document=locked, covers=[call])


def cancel(errand: Errand, *, actor: Member) -> None:
    with changing(errand.document, actor) as locked:
        unfinished = locked.errands.filter(pk=errand.pk, state__in=UNFINISHED)
        if not unfinished.update(state=PassState.CANCELLED, finished=timezone.now(), lease=""):
            raise Refused("That has already ended.")
        summary = f"Cancelled: {_named(errand)}"
        audit.record(Action.ERRAND_ENDED, summary, actor=actor, document=locked)


def _named(errand: Errand) -> str:
    return f"{errand.get_kind_display()} (no. {errand.number})"
