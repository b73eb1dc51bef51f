"""Disputing a finding or a "not fixed". Bare doubt reaches no model, and no status changes."""

from dataclasses import asdict
from enum import StrEnum
from typing import Any

from reviewapp.core.doubt import Case, case_of, names_an_error
from reviewapp.core.errors import Refused
from reviewapp.core.grounding import Locator
from reviewapp.core.ledger import Happened
from reviewapp.core.lineage.questions import Answer, Change, Choice
from reviewapp.core.lineage.recheck import accept_fix
from reviewapp.core.quoted import places
from reviewapp.core.vocabulary import Source
from reviewapp.llm import disputing
from reviewapp.llm.bearing_text import Material
from reviewapp.models import Document, Errand, ErrandKind, Member, Sighting
from reviewapp.models.findings import passages_from_json
from reviewapp.queries import evidence
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry
from reviewapp.services import decisions
from reviewapp.services.changing import changing, typed
from reviewapp.services.errands import asking, disputed, rederiving
from reviewapp.services.errands.rederiving import ROLE
from reviewapp.services.errands.session import Session

# Characters. A source is the passage that matters, and not a whole book.
LONGEST_SOURCE = 20_000
# Edits shown with a "not fixed". More would crowd a small context.
_MOST_CHANGES = 6


class About(StrEnum):
    FINDING = "finding"
    NOT_FIXED = "not-fixed"


class Outcome(StrEnum):
    STANDS = "stands"
    WRONG = "I was wrong"
    SAMPLED = "sampled differently"


def open_to(now: Desk, entry: Entry) -> list[About]:
    """What a model has said of it that can be challenged, the latest first."""
    if not disputed.can_be_disputed(entry):
        return []
    said = (Happened.NOT_FIXED, Source.MODEL, now.revision.number)
    rechecked = any((each.what, each.source, each.revision) == said for each in entry.events)
    not_fixed = [About.NOT_FIXED] if rechecked and evidence.since_last_true(now, entry) else []
    return not_fixed + ([About.FINDING] if entry.kind == "opinion" else [])


def start(
    document: Document,
    number: int,
    reviewer: str,
    *,
    actor: Member,
    said: str = "",
    source: str = "",
    about: str = "",
) -> Errand:
    said, source = typed(said, "argument"), typed(source, "source", LONGEST_SOURCE)
    with changing(document, actor) as locked:
        now = desk(locked)
        entry = now.entry(number)
        given = disputed.frozen(entry)
        if not (possible := open_to(now, entry)):
            raise Refused(
                f"{entry.id} comes from a check, a tool or a person, so there is no model's answer "
                "to challenge. Debate it, or let it stand with your reason."
            )
        if about and about not in possible:
            raise Refused(f"No model's “{about}” is on record for {entry.id} in this revision.")
        given |= {
            "about": about or possible[0].value,
            "said": said,
            "case": asdict(case_of(said, source, entry.claim, now.revision.text)),
            "sighting": entry.sightings[-1].pk,
        }
        if given["about"] == About.NOT_FIXED and (edits := evidence.since_last_true(now, entry)):
            given["changes"] = [[each.before, each.after] for each in edits.changes[:_MOST_CHANGES]]
        roles, kind = {ROLE: reviewer}, ErrandKind.CHALLENGE
        return asking.start(locked, kind, roles, given, actor=actor, finding=entry.pk)


def accept(errand: Errand, reason: str, *, actor: Member, seen: str = "") -> None:
    """The person's own decision, after "I was wrong"."""
    if errand.finding is None or errand.result.get("outcome") != Outcome.WRONG:
        raise Refused("The model took nothing back. Decide on the finding's own page.")
    target = decisions.Target(errand.document, errand.finding.number, seen)
    if errand.given["about"] == About.NOT_FIXED:
        decisions.confirm_fix(target, actor=actor, note=reason)
    else:
        decisions.let_stand(target, actor=actor, reason=reason)


def run(session: Session) -> dict[str, Any]:
    given = session.errand.given
    case, sighting = Case(**given["case"]), Sighting.objects.get(pk=given["sighting"])
    spans = disputed.spans_of(given["spans"])
    errand = session.errand
    material = Material(errand.revision.text, errand.terms, spans, session.window(ROLE))
    changes = [Change(*each) for each in given["changes"]] if "changes" in given else None
    if not case.is_bare:
        outcome = _argued(session, case, material, sighting, changes)
    else:
        session.say("Working the answer out again in a fresh context.")
        if changes is None:
            same, note = rederiving.finding(session, sighting)
        else:
            same, note = rederiving.not_fixed(session, sighting, material, changes)
        outcome = {"outcome": Outcome.SAMPLED if same is False else Outcome.STANDS, "note": note}
    return {
        "finding": given["finding"],
        "about": given["about"],
        "reviewer": session.who(ROLE).name,
        "forwarded": None if case.is_bare else asdict(case),
        "source_cut": disputing.source_shown(case, material) != case.source,
        "reason": "",
        "quote": None,
        **outcome,
    }


def _argued(
    session: Session,
    case: Case,
    material: Material,
    sighting: Sighting,
    changes: list[Change] | None,
) -> dict[str, Any]:
    claim = disputed.claim_of(session.errand.given)
    call = session.ask("your case", ROLE, disputing.reconsider(claim, material, case, changes))
    if call.cut_off or not (answer := disputing.read_ruling(call.reply)):
        return {"outcome": Outcome.STANDS, "note": "The reply held no answer to your case."}
    in_source = bool(places(answer.quote, Locator(case.source)))
    in_text = bool(places(answer.quote, Locator(material.text)))
    backed = in_source or in_text
    if changes is not None and not in_source:
        # As in any re-check, "fixed" must point at words that really changed.
        fixed, old = Answer(Choice.YES, answer.quote), sighting.revision.text
        backed = accept_fix(fixed, old, material.text, claim, passages_from_json(sighting.passages))
    quote = {"text": answer.quote, "struck": not (backed or in_text)} if answer.quote else None
    said = {"reason": answer.note, "quote": quote}
    if answer.choice is not Choice.NO:
        return {"outcome": Outcome.STANDS, "note": "Your case did not change the answer.", **said}
    if backed and names_an_error(answer.note, f"{answer.quote}\n{claim.title}\n{claim.why}"):
        where = "your source" if in_source else "the document"
        note = f"The model named its error, with a quote from {where}."
        return {"outcome": Outcome.WRONG, "note": note, **said}
    note = "The model gave way, but named no error with a quote that shows it."
    return {"outcome": Outcome.SAMPLED, "note": note, **said}
