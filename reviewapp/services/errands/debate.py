"""One anonymous round for and against a finding, before a judge. The ruling changes no status."""

from dataclasses import replace
from random import Random
from typing import Any

from reviewapp.core.anonymity import anonymous
from reviewapp.core.claims import Span
from reviewapp.core.grounding import Locator
from reviewapp.core.lineage.questions import Choice
from reviewapp.core.quoted import places, quoted
from reviewapp.llm import disputing
from reviewapp.llm.bearing_text import Material
from reviewapp.llm.composing import claim_lines
from reviewapp.models import Document, Errand, ErrandKind, LookKind, Member
from reviewapp.queries.desk import desk
from reviewapp.services.changing import changing
from reviewapp.services.errands import asking, disputed
from reviewapp.services.errands.session import Session

ROLES = ("for", "against", "judge")
_RULINGS = {Choice.YES: "real", Choice.NO: "not real", Choice.UNSURE: "unsure"}


def start(document: Document, number: int, players: list[str], *, actor: Member) -> Errand:
    """`players` are in the order of `ROLES`."""
    with changing(document, actor) as locked:
        entry = desk(locked).entry(number)
        reporters = sorted({each.reviewer for each in entry.sightings if each.look_id})
        given = disputed.frozen(entry) | {"reporters": reporters}
        roles = dict(zip(ROLES, players, strict=True))
        return asking.start(locked, ErrandKind.DEBATE, roles, given, actor=actor, finding=entry.pk)


def order(errand: Errand) -> list[str]:
    """Drawn from the document's random id, so a rerun keeps it and nobody chooses it."""
    return Random(f"{errand.document_id}:{errand.number}").sample(ROLES[:2], 2)


def run(session: Session) -> dict[str, Any]:
    debate = _Debate(session)
    sides = [debate.side(role) for role in order(session.errand)]
    judge = session.who("judge")
    return {
        "finding": session.errand.given["finding"],
        "sides": sides,
        "judge": judge.name,
        "judge_argued": bool(judge.model)
        and any(session.who(role).model == judge.model for role in ROLES[:2]),
        **debate.ruling(sides),
    }


class _Debate:
    def __init__(self, session: Session) -> None:
        errand = session.errand
        self._session, self._text = session, errand.revision.text
        self._locator = Locator(self._text)
        names = [who[field] for who in errand.roles.values() for field in ("name", "model")]
        self._names = {*names, *errand.given["reporters"]} - set(LookKind.values)
        claim = disputed.claim_of(errand.given)
        self._reported = Locator(claim_lines(claim))
        self._claim = replace(
            claim,
            title=anonymous(claim.title, self._names),
            why=anonymous(claim.why, self._names),
            quotes=tuple(each for each in claim.quotes if places(each, self._locator)),
        )
        self._spans = disputed.spans_of(errand.given["spans"])

    def side(self, role: str) -> dict[str, Any]:
        """Neither side hears the other, so the second has no last word."""
        self._session.say(f"Hearing the case {role} the finding.")
        prompt = disputing.debater(self._claim, self._material(role, []), is_for=role == "for")
        reply = self._session.ask(f"the case {role}", role, prompt).reply
        argument, quotes = disputing.read_speech(reply)
        for (start, end), quote in reversed(list(quoted(argument))):
            if not (places(quote, self._locator) or places(quote, self._reported)):
                argument = f"{argument[:start]}[quote struck]{argument[end:]}"
                quotes.append(quote)
        return {
            "side": role,
            "name": self._session.who(role).name,
            "argument": anonymous(argument, self._names),
            "quotes": [self._checked(each) for each in dict.fromkeys(quotes)],
        }

    def ruling(self, sides: list[dict[str, Any]]) -> dict[str, Any]:
        if not all(each["argument"] for each in sides):
            reason = "One side gave no argument, so the judge was not asked."
            return {"ruling": "none", "reason": reason, "quote": None}
        self._session.say("Waiting for the judge.")
        speeches, cited = [], []
        for side in sides:
            found = [each["text"] for each in side["quotes"] if not each["struck"]]
            struck = len(side["quotes"]) - len(found)
            speeches.append(
                disputing.Speech(side["side"] == "for", side["argument"], found, struck)
            )
            cited += [places(each, self._locator)[0] for each in found]
        prompt = disputing.judge(self._claim, self._material("judge", cited), speeches)
        call = self._session.ask("the ruling", "judge", prompt)
        if call.cut_off or not (answer := disputing.read_ruling(call.reply)):
            return {"ruling": "none", "reason": "The judge's reply held no ruling.", "quote": None}
        quote = self._checked(answer.quote) if answer.quote else None
        return {"ruling": _RULINGS[answer.choice], "reason": answer.note, "quote": quote}

    def _checked(self, quote: str) -> dict[str, Any]:
        return {"text": quote, "struck": not places(quote, self._locator)}

    def _material(self, role: str, cited: list[Span]) -> Material:
        session = self._session
        return Material(self._text, session.errand.terms, self._spans + cited, session.window(role))
