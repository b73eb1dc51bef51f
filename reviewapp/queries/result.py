"""A document's standing as JSON. Programs rely on it: add fields, and never change or drop one."""

from dataclasses import asdict
from typing import Any

from reviewapp.core import independence, unseen
from reviewapp.core.cost import Cost
from reviewapp.core.wording import finding_id
from reviewapp.models import Look, Pass
from reviewapp.models.findings import passages_to_json
from reviewapp.queries.controls import Control
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry
from reviewapp.queries.opinions import Left, Panels, Tiered, how_much_is_left
from reviewapp.queries.passes import flags_of

SCHEMA = 1
_OF_A_PART = ("label", "reach", "start", "end", "state", "notes")


def result(desk: Desk) -> dict[str, Any]:
    last, budget, verdict = desk.last_pass, desk.budget, desk.verdict
    panels, drafted_by = Panels(desk.passes), desk.document.drafted_by
    return {
        "schema": SCHEMA,
        "document": desk.document.name,
        "revision": desk.revision.number,
        "bar": desk.terms.bar,
        "pass": pass_json(last, last.cost, drafted_by) if last else None,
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
        "drafted_by": drafted_by,
        "unseen": _unseen_json(how_much_is_left(desk)),
        "findings": [
            finding_json(entry, last) | _tier_json(panels.tier_of(entry)) for entry in desk.entries
        ],
    }


def pass_json(review_pass: Pass, cost: Cost, drafted_by: str) -> dict[str, Any]:
    return {
        "number": review_pass.number,
        "state": review_pass.state,
        "flags": flags_of(review_pass),
        "kind": review_pass.kind,
        "revision": review_pass.revision.number,
        "error": review_pass.error,
        "notice": review_pass.notice,
        "reason": review_pass.reason,
        "cost": _cost_json(cost),
        "looks": [
            {
                "reviewer": look.name,
                **_independence_json(look, drafted_by),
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


def _independence_json(look: Look, drafted_by: str) -> dict[str, Any]:
    return {
        "model": look.model,
        "lab": independence.lab_of(look.model) or None,
        "rung": independence.rung(drafted_by, look.model) if look.is_sampled else None,
    }


def _tier_json(tiered: Tiered | None) -> dict[str, Any]:
    if tiered is None:
        return {"tier": None, "agreement": None}
    agreed = tiered.agreement
    said = {"pass": tiered.pass_number, "text": f"{agreed.label}: {agreed.detail}"}
    return {"tier": agreed.tier, "agreement": asdict(agreed) | said}


def _unseen_json(left: Left | None) -> dict[str, Any] | None:
    if left is None:
        return None
    return asdict(left.estimate) | {
        "revision": left.revision,
        "text": f"{left.headline} {left.estimate.basis} {unseen.FLOOR}",
        "advice": left.estimate.advice,
    }


def control_json(control: Control) -> dict[str, Any]:
    errand = control.errand
    return {
        "number": errand.number,
        "revision": errand.revision.number,
        "pass": errand.given["pass"],
        "reviewer": errand.roles["reviewer"]["name"],
        "summary": control.summary,
        **{name: errand.result[name] for name in ("flags", "extra", "estimate")},
        **{name: list(map(finding_id, errand.result[name])) for name in ("again", "missed")},
        "news": [
            asdict(each.note.claim) | {"taken_as": each.taken_as or None} for each in control.news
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
    looks = [look.pk for look in review_pass.looks.all()] if review_pass else []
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
            # In a panel, several looks may have the same reviewer.
            | ({"look": looks.index(each.look_id)} if each.look_id and len(looks) > 1 else {})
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
