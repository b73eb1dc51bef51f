"""A document's standing as JSON. Programs rely on it: add fields, and never change or drop one."""

from typing import Any

from reviewapp.core.cost import Cost
from reviewapp.core.wording import finding_id
from reviewapp.models import Pass
from reviewapp.models.findings import passages_to_json
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry
from reviewapp.queries.passes import flags_of

SCHEMA = 1
_OF_A_PART = ("label", "reach", "start", "end", "state", "notes")


def result(desk: Desk) -> dict[str, Any]:
    last, budget, verdict = desk.last_pass, desk.budget, desk.verdict
    return {
        "schema": SCHEMA,
        "document": desk.document.name,
        "revision": desk.revision.number,
        "bar": desk.terms.bar,
        "pass": pass_json(last) if last else None,
        "budget": {
            "limit": budget.limit,
            "used": budget.used,
            "state": budget.state,
            "warning": budget.warning,
        },
        "verdict": {
            "decision": verdict.decision,
            "blocking": finding_id(verdict.blocking) if verdict.blocking else None,
            "reasons": list(verdict.reasons),
        },
        "summary": desk.tally,
        "advice": desk.advice,
        "findings": [finding_json(entry, last) for entry in desk.entries],
    }


def pass_json(review_pass: Pass) -> dict[str, Any]:
    return {
        "number": review_pass.number,
        "state": review_pass.state,
        "flags": flags_of(review_pass),
        "kind": review_pass.kind,
        "revision": review_pass.revision.number,
        "error": review_pass.error,
        "notice": review_pass.notice,
        "reason": review_pass.reason,
        "cost": _cost_json(review_pass.cost),
        "looks": [
            {
                "reviewer": look.name,
                "sound": look.sound,
                "flags": look.flags,
                "said_ship": look.said_ship,
                "requirements": look.requirements,
                "out_of_scope": look.out_of_scope,
                "error": look.error,
                "parts": [{name: part[name] for name in _OF_A_PART} for part in look.parts],
            }
            for look in review_pass.looks.all()
        ],
    }


def _cost_json(cost: Cost) -> dict[str, Any]:
    return {
        "usd": None if cost.total is None else float(cost.total),
        "calls": cost.calls,
        "unpriced_calls": cost.unpriced,
        "text": str(cost),
    }


def finding_json(entry: Entry, review_pass: Pass | None) -> dict[str, Any]:
    state = entry.state
    return {
        "id": entry.id,
        "status": entry.status,
        "severity": entry.severity,
        "kind": entry.kind,
        "title": entry.claim.title,
        "why": entry.claim.why,
        "since": state.since,
        "sightings": [
            {"reviewer": each.reviewer, "index": each.index}
            for each in entry.sightings
            if review_pass and each.review_pass_id == review_pass.id
        ],
        "quotes": passages_to_json(entry.passages),
        "origin": state.origin,
        "basis": state.cause.source,
        "note": state.cause.note,
        "caused_by": finding_id(state.caused_by) if state.caused_by else None,
        "aliases": [finding_id(number) for number in entry.aliases],
    }
