"""A control run: one more look at unchanged text, to show how much of a list is chance."""

from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

from reviewapp.core import unseen
from reviewapp.core.drift import Kept
from reviewapp.core.errors import Refused
from reviewapp.core.lineage.trace import trace
from reviewapp.core.lineage.values import Sighting
from reviewapp.core.merging import merged
from reviewapp.core.vocabulary import Severity, Source, Status
from reviewapp.core.wording import finding_id
from reviewapp.models import Document, Errand, ErrandKind, Member, Pass
from reviewapp.models.findings import passages_to_json
from reviewapp.queries import controls, opinions
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry
from reviewapp.services.changing import changing
from reviewapp.services.entering import brought_forward, enter
from reviewapp.services.errands import asking
from reviewapp.services.errands.session import Session
from reviewapp.services.running import tracing
from reviewapp.services.running.material import Material

STEP = "another look at the same text"
_NOT_IN_PLAY = (Status.RESOLVED, Status.EDITED, Status.UNGROUNDED)


def baseline(now: Desk) -> Pass | None:
    """The full look that a control run would repeat: the same text, and so the same prompt."""
    same = (p for p in reversed(opinions.full_looks(now)) if p.revision_id == now.revision.pk)
    return next((each for each in same if each.terms == now.terms), None)


def start(document: Document, reviewer: str = "", *, actor: Member) -> Errand:
    """By default the reviewer is the one whose look it repeats."""
    with changing(document, actor) as locked:
        now = desk(locked)
        if (first := baseline(now)) is None:
            raise Refused(
                f"A control run repeats a full look, and revision {now.revision.number} has had "
                "none under this bar and brief. Review it first."
            )
        roles = {"reviewer": reviewer or opinions.sound_looks(first)[0].name}
        return asking.start(locked, ErrandKind.CONTROL, roles, {"pass": first.number}, actor=actor)


def run(session: Session) -> dict[str, Any]:
    errand = session.errand
    material = Material(errand.document.passes.get(number=errand.given["pass"]))
    session.say(f"{session.who('reviewer').name} is reading the same text again.")
    judged = session.fresh_look(STEP, "reviewer", material.text, material.results)
    kept = merged(each.kept for each in judged)
    numbers = _linked(kept, material)
    now, bar = desk(errand.document), errand.terms.bar
    known = {entry.number: entry for entry in now.entries}
    pairs = list(zip(kept, numbers, strict=True))
    news = [each for each, number in pairs if _is_news(each, known.get(number), bar)]
    countable = {entry.number for entry in opinions.countable(now)}
    found = {n for k, n in pairs if n in countable or (k in news and _is_grounded(k))}
    flags = [raised.why for each in judged for raised in each.flags]
    first = _first_list(session, now, material.review_pass)
    estimate = None if flags else _estimate(now, material.review_pass, found)
    return {
        "flags": flags,
        "again": sorted(first & found),
        "missed": sorted(first - found),
        "extra": len(found - first),
        "estimate": asdict(estimate) if estimate else None,
        "news": [asdict(k.claim) | {"passages": passages_to_json(k.passages)} for k in news],
    }


def take(
    errand: Errand, places: Collection[int] | None = None, *, actor: Member, anyway: bool = False
) -> list[str]:
    """Add these of its findings to the ledger, or all, and give their ids.

    They are a model's opinion like any other, so unlike outside findings they earn no further look.
    """
    with changing(errand.document, actor) as locked:
        now = desk(locked)
        waiting = controls.control(errand, now).waiting
        wanted = [each.note for each in waiting if places is None or each.place in places]
        if not wanted:
            return []
        notes = brought_forward(wanted, errand.revision, now.revision, anyway)
        numbers = enter(now, notes, Source.MODEL, f"control run {errand.number}", actor=actor)
        return [finding_id(number) for number in numbers]


def _linked(kept: Sequence[Kept], material: Material) -> list[int]:
    """The finding that each would belong to, were this a pass. Nothing is written."""
    at = material.revision.number
    reported = [
        tracing.Reported(Sighting(each.claim, at, each.passages, Source.MODEL, -1), "", each.index)
        for each in kept
    ]
    step = tracing.step_for(material, reported, is_applied=True)
    return [link.finding for link in trace(step).links]


def _is_grounded(kept: Kept) -> bool:
    return kept.is_located or not kept.claim.quotes


def _is_news(kept: Kept, entry: Entry | None, bar: Severity) -> bool:
    """Whether the ledger, as it is, would let this problem through."""
    severity = kept.claim.severity
    if not severity.meets(bar):
        return False
    if entry is None or entry.status in _NOT_IN_PLAY or not entry.severity.meets(bar):
        return True
    return entry.status is Status.DISMISSED and not entry.severity.meets(severity)


def _first_list(session: Session, now: Desk, first: Pass) -> set[int]:
    """One look's list: a whole panel's would make any single look seem to miss a lot."""
    names = [look.name for look in opinions.sound_looks(first)]
    name = session.who("reviewer").name
    return opinions.catches(now, [first])[names.index(name) if name in names else 0]


def _estimate(now: Desk, first: Pass, found: set[int]) -> unseen.Estimate | None:
    text_hash = first.revision.text_hash
    same = [each for each in opinions.full_looks(now) if each.revision.text_hash == text_hash]
    looks = [*opinions.catches(now, same), found]
    return unseen.estimate(looks, len(opinions.known_in(now, first.revision).difference(*looks)))
