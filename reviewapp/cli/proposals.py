"""A run of refine, for a terminal or a script."""

from typing import Any

from reviewapp.cli.exits import Exit
from reviewapp.core.refining.values import Problem, Round, Stop
from reviewapp.core.vocabulary import Status
from reviewapp.core.wording import counted, shortened
from reviewapp.models import Errand
from reviewapp.services import refining


def exit_status(errand: Errand) -> Exit:
    result, bar = refining.result_of(errand), errand.terms.bar
    if any(each.status.is_open and each.claim.severity.meets(bar) for each in result.problems):
        return Exit.NO_SHIP
    is_clean = result.stop is Stop.CLEAN and not errand.given["undecided"]
    return Exit.SHIP if is_clean else Exit.UNDECIDED


def as_json(errand: Errand) -> dict[str, Any]:
    result, cost = refining.result_of(errand), errand.cost
    labels = {each.number: each.label for each in result.problems}
    return {
        "schema": 1,
        "document": errand.document.name,
        "revision": errand.revision.number,
        "run": errand.number,
        "stop": {"reason": result.stop, "label": result.stop.label, "why": result.why},
        "notes": result.notes,
        "cost": {"calls": cost.calls, "usd": None if cost.total is None else float(cost.total)},
        "hunks": [
            vars(hunk.splice) | {"problems": [labels[number] for number in hunk.problems]}
            for hunk in result.hunks
        ],
        "problems": [_problem(each) for each in result.problems],
        "rounds": [_round(each, labels) for each in result.trail],
        "text": refining.proposed_text(errand),
    }


def as_text(shown: dict[str, Any]) -> str:
    lines = [f"{shown['stop']['label']}. {shown['stop']['why']}", *shown["notes"], ""]
    for hunk in shown["hunks"]:
        lines.append(f"Change for {', '.join(hunk['problems']) or 'the first draft'}")
        sides = (("-", hunk["old"]), ("+", hunk["new"]))
        lines += (f"  {mark} {shortened(words, 300)}" for mark, words in sides if words)
    for each in shown["problems"]:
        if each["status"] != Status.RESOLVED:
            status = "fix not confirmed" if each["status"] == Status.EDITED else "not fixed"
            lines.append(f"{each['id']} ({each['severity']}, {status}): {each['title']}")
    usd = shown["cost"]["usd"]
    lines += [
        "",
        f"{counted(len(shown['hunks']), 'change')} proposed to revision {shown['revision']}, in "
        f"{counted(shown['cost']['calls'], 'call')} "
        f"({'cost unknown' if usd is None else f'US${usd:.4f}'}).",
        "The document and its verdict are as they were. Decide on the proposal in the web app.",
    ]
    # A model's words must not drive the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in lines)


def _problem(problem: Problem) -> dict[str, Any]:
    told = {"id": problem.label, "status": problem.status, "in_ledger": problem.is_known}
    return told | vars(problem.claim)


def _round(turn: Round, labels: dict[int, str]) -> dict[str, Any]:
    return {
        "number": turn.number,
        "writer": turn.writer or None,
        "reviewer": turn.reviewer or None,
        "look": turn.look or None,
        "kept": turn.is_kept,
        "fixes": [{"problem": labels[f.number], "held": f.held or None} for f in turn.fixes],
        "found": [labels[number] for number in turn.found],
        "resolved": [labels[number] for number in turn.resolved],
    }
