"""Working a disputed answer out again from its original inputs, with no word of the dispute.

Each function says whether the answer came out the same (None with no usable reply), and how.
"""

from collections.abc import Sequence

from reviewapp.core import drift
from reviewapp.core.claims import Claim, touches
from reviewapp.core.comparable import comparable
from reviewapp.core.drift import Judgement
from reviewapp.core.lineage.questions import Change, Choice, IsItFixed, IsItTheSame
from reviewapp.core.lineage.terms import terms
from reviewapp.llm import disputing, prompting
from reviewapp.llm.answers import read_answers
from reviewapp.llm.bearing_text import Material
from reviewapp.llm.planning import Planner
from reviewapp.models import Sighting
from reviewapp.models.findings import passages_from_json
from reviewapp.services.errands import disputed
from reviewapp.services.errands.session import Session
from reviewapp.services.running import material as passes

ROLE = "reviewer"
# New findings that are compared with the disputed one, the likest first. Each lengthens the prompt.
_MOST_COMPARED = 3
_AGAIN = "A fresh look, told nothing of the finding, reported it again."


def finding(session: Session, sighting: Sighting) -> tuple[bool | None, str]:
    judged = _look_again(session, sighting)
    found = [kept.claim for each in judged for kept in each.kept]
    if _is_among(session, sighting.claim, found):
        return True, _AGAIN
    if any(each.flags for each in judged):
        return None, "The fresh look was flagged, so it says nothing either way."
    return False, "A fresh look did not report it. Each look is a sample, and misses real faults."


def not_fixed(
    session: Session, sighting: Sighting, material: Material, changes: Sequence[Change]
) -> tuple[bool | None, str]:
    def cut(passages: list[str]) -> tuple[str, ...]:
        return tuple(material.cut(each, 0.12 / len(passages)) for each in passages)

    question = IsItFixed(
        key="Q1",
        finding=0,
        claim=material.cut_claim(disputed.claim_of(session.errand.given), 0.15),
        before=cut([each.text for each in passages_from_json(sighting.passages)]),
        after=cut([material.text[start:end] for start, end in material.spans]),
        changes=disputing.cut_changes(changes, material, 0.3),
    )
    call = session.ask("a fresh re-check", ROLE, prompting.follow_up([question]))
    answer = None if call.cut_off else read_answers(call.reply).get(question.key)
    if answer is None or answer.choice is Choice.UNSURE:
        return None, "A fresh re-check gave no clear answer."
    if answer.choice is Choice.NO:
        return True, f"A fresh re-check also found it not fixed. {answer.note}".strip()
    return (
        False,
        "A fresh re-check called it fixed, but a second sample does not outrank the first.",
    )


def _look_again(session: Session, sighting: Sighting) -> list[Judgement]:
    """Of a long text, only the calls that could have reported it."""
    text, window = sighting.revision.text, session.window(ROLE)
    if sighting.review_pass:
        planner = passes.Material(sighting.review_pass).planner(window)
    else:
        planner = Planner(text, session.errand.terms, (), window)
    spans = [each.span for each in passages_from_json(sighting.passages) if each.span]
    tasks = [each for each in planner.full_look() if not each.span or touches(each.span, spans)]
    judged = []
    for number, task in enumerate(tasks, 1):
        step = f"a fresh look, part {number}" if len(tasks) > 1 else "a fresh look"
        call = session.ask(step, ROLE, task.prompt)
        judged.append(drift.classify(call.reply, text, cut_off=call.cut_off, bar=planner.terms.bar))
    return judged


def _is_among(session: Session, claim: Claim, found: list[Claim]) -> bool:
    """A shared quote is not enough: two faults often lie in one sentence."""
    if any(comparable(each.title) == comparable(claim.title) for each in found):
        return True

    def shared(other: Claim) -> int:
        ours, theirs = (terms(" ".join([c.title, c.why, *c.quotes])) for c in (claim, other))
        return len(ours & theirs)

    likest = sorted(filter(shared, found), key=shared, reverse=True)[:_MOST_COMPARED]
    if not likest:
        return False
    room = Material("", session.errand.terms, (), session.window(ROLE))
    questions = [
        IsItTheSame(f"Q{n}", n, room.cut_claim(each, 0.08), 0, room.cut_claim(claim, 0.08))
        for n, each in enumerate(likest, 1)
    ]
    call = session.ask("is it the same problem", ROLE, prompting.follow_up(questions))
    return any(each.choice is Choice.YES for each in read_answers(call.reply).values())
