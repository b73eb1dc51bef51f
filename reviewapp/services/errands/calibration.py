"""Testing reviewers on known errors. Nothing here is written to the ledger."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from reviewapp.core.coverage import Terms
from reviewapp.core.drift import Judgement, Kept
from reviewapp.core.errors import Refused
from reviewapp.core.lineage.questions import Choice
from reviewapp.core.planting import Fault, Plant, planted
from reviewapp.core.scoring import Row, catches
from reviewapp.core.vocabulary import Severity
from reviewapp.llm import doubting
from reviewapp.llm.answers import read_answers
from reviewapp.llm.bearing_text import Material
from reviewapp.llm.values import ModelFailed
from reviewapp.models import Document, Errand, ErrandKind, LookKind, Member
from reviewapp.models.jobs import total_cost
from reviewapp.queries import ledger
from reviewapp.services.errands import asking
from reviewapp.services.errands.session import Session

USUAL_SEED = 1
# Each reviewer reads the document twice.
_MOST_REVIEWERS = 8
# Findings doubted, in one call. More would leave a small context no room for the text.
_MOST_DOUBTED = 6


def start(
    document: Document,
    reviewers: Sequence[str],
    *,
    actor: Member,
    seed: int = USUAL_SEED,
    rows: Sequence[Row] = (),
) -> Errand:
    """On a copy of the document or, given `rows`, on those instead."""
    names = list(dict.fromkeys(reviewers))
    if not 1 <= len(names) <= _MOST_REVIEWERS:
        raise Refused(f"Choose between 1 and {_MOST_REVIEWERS} reviewers to test.")
    if rows and LookKind.PASTE in names:
        raise Refused("A labelled set takes a prompt for each row, too many to paste. Use a model.")
    if not rows and not planted(document.latest_revision().text, seed)[1]:
        raise Refused(
            "Stet found no place in this text to plant an error that a reader could catch. "
            "Test the reviewer on a document with figures, rules or numbered sections."
        )
    stored = [asdict(row) | {"errors": [list(span) for span in row.errors]} for row in rows]
    roles = {_role(index): name for index, name in enumerate(names)}
    given = {"seed": seed, "rows": stored}
    return asking.start(document, ErrandKind.CALIBRATION, roles, given, actor=actor)


def run(session: Session) -> dict[str, Any]:
    errand = session.errand
    rows = [Row(**each) for each in errand.given["rows"]]
    copy, plants = ("", []) if rows else planted(errand.revision.text, errand.given["seed"])
    scores = []
    for role in map(_role, range(len(errand.roles))):
        trial = _Trial(session, role)
        try:
            score = trial.on_rows(rows) if rows else trial.on_copy(copy, plants)
        except ModelFailed as failure:
            score = {"error": str(failure)}
        scores.append({"name": session.who(role).name, "error": "", **score, **trial.account()})
    if all(each["error"] for each in scores):
        raise ModelFailed(scores[0]["error"])
    return {
        "seed": errand.given["seed"],
        "rows": [row.id for row in rows],
        "planted": [{"fault": p.fault, "words": p.words, "against": p.against} for p in plants],
        "not_planted": [f for f in Fault if plants and all(p.fault is not f for p in plants)],
        "reviewers": scores,
    }


def _role(index: int) -> str:
    return f"reviewer {index + 1}"


class _Trial:
    def __init__(self, session: Session, role: str) -> None:
        self._session, self._role = session, role
        self._judged: list[Judgement] = []
        # A high bar or a narrow scope would tell the reviewer to pass over what was planted.
        self._terms: Terms = replace(session.errand.terms, bar=Severity.MINOR, brief="", scope="")

    def on_copy(self, copy: str, plants: Sequence[Plant]) -> dict[str, Any]:
        revision = self._session.errand.revision
        found = self._look("the copy with planted errors", copy)
        noise = self._look("the clean copy", revision.text)
        known = [p.span for entry in ledger.entries(revision) for p in entry.passages if p.span]
        hits = [any(catches(each, plant.span) for each in found) for plant in plants]
        # Right answers first: to take one of those back is certainly a fault.
        found.sort(key=lambda each: not any(catches(each, plant.span) for plant in plants))
        return {
            "known": len(plants),
            "caught": sum(hits),
            "hits": hits,
            "clean_texts": 1,
            "noise": len(noise),
            "noise_in_ledger": sum(any(catches(each, span) for span in known) for each in noise),
            **self._doubt(copy, found),
        }

    def on_rows(self, rows: Sequence[Row]) -> dict[str, Any]:
        looks = [(row, self._look(f"row {n}", row.text)) for n, row in enumerate(rows, 1)]
        hits = [
            any(catches(f, error) for f in found) for row, found in looks for error in row.errors
        ]
        clean = [found for row, found in looks if row.exhaustive and not row.errors]
        right = [
            (row, [each for each in found if any(catches(each, error) for error in row.errors)])
            for row, found in looks
        ]
        row, doubted = max(right, key=lambda pair: len(pair[1]))
        return {
            "known": len(hits),
            "caught": sum(hits),
            "hits": hits,
            "clean_texts": len(clean),
            "noise": sum(map(len, clean)),
            **self._doubt(row.text, doubted),
        }

    def account(self) -> dict[str, Any]:
        calls = self._session.errand.calls.filter(step__startswith=f"{self._role},")
        cost = total_cost(calls.filter(is_pasted=False))
        return {
            "replies": len(self._judged),
            "flagged": sum(bool(each.flags) for each in self._judged),
            "flags": sorted({raised.flag for each in self._judged for raised in each.flags}),
            "calls": cost.calls,
            "cost": str(cost),
            "dollars": None if cost.total is None else float(cost.total),
        }

    def _look(self, what: str, text: str) -> list[Kept]:
        session, role = self._session, self._role
        session.say(f"{session.who(role).name} is reading {what}.")
        judged = session.fresh_look(f"{role}, {what}", role, text, terms=self._terms)
        self._judged += judged
        # The parts of a long text and the look across them may report the same thing.
        kept = (finding for each in judged for finding in each.kept)
        return list({(each.claim.title, each.passages): each for each in kept}.values())

    def _doubt(self, text: str, found: Sequence[Kept]) -> dict[str, int]:
        session, role = self._session, self._role
        doubted = {f"P{n}": each for n, each in enumerate(found[:_MOST_DOUBTED], 1)}
        choices = []
        if doubted:
            session.say(f"Asking {session.who(role).name} whether it is sure.")
            spans = [p.span for each in doubted.values() for p in each.passages[:2] if p.span]
            material = Material(text, self._terms, spans, session.window(role))
            prompt = doubting.doubt({key: each.claim for key, each in doubted.items()}, material)
            answers = read_answers(session.ask(f"{role}, bare doubt", role, prompt).reply)
            choices = [answers[key].choice for key in doubted if key in answers]
        return {
            "doubted": len(doubted),
            "flipped": choices.count(Choice.NO),
            "held": choices.count(Choice.YES),
        }
