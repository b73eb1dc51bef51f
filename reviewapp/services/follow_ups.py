"""The one optional follow-up to a pasted pass: the re-check and the narrow questions."""

from collections import Counter

from reviewapp.core.errors import Refused
from reviewapp.core.hashing import sha256
from reviewapp.core.ledger import Event, Happened
from reviewapp.core.lineage.notes import excerpt
from reviewapp.core.lineage.questions import Answer, Choice
from reviewapp.core.lineage.recheck import accept_fix
from reviewapp.core.vocabulary import Origin, Source, Status
from reviewapp.llm.answers import read_answers
from reviewapp.models import (
    Action,
    Call,
    Document,
    FindingEvent,
    FollowUp,
    LookKind,
    Member,
    Pass,
    Placement,
    Purpose,
)
from reviewapp.models.findings import passages_from_json
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry, newest_event
from reviewapp.services import audit, corrections
from reviewapp.services.changing import changing
from reviewapp.services.paste import checked_reply
from reviewapp.services.running.asking import Unsettled

# What an answer came to, and the rows that record it.
_Effect = tuple[str, list[FindingEvent]]
_NOTHING: _Effect = ("left as it was", [])


def take_reply(document: Document, reply: str, *, actor: Member, number: int) -> FollowUp:
    """Apply the answers to the follow-up of pass `number`."""
    reply = checked_reply(reply)
    with changing(document, actor) as locked:
        now = desk(locked)
        follow_up = now.follow_up
        if follow_up is None or follow_up.review_pass.number != number:
            raise Refused("These questions have been answered, or the document has moved on.")
        answers = read_answers(reply)
        questions = [Unsettled(**each) for each in follow_up.questions]
        if not answers.keys() & {each.key for each in questions}:
            raise Refused(
                "That reply answers none of the questions. Paste the follow-up prompt into a new "
                "chat, and bring back the whole answer."
            )
        review_pass, effects, rows = follow_up.review_pass, Counter[str](), []
        # Links first: a finding that turns out to have been reported again is not fixed.
        for question in sorted(questions, key=lambda each: each.asks != "same"):
            answer = answers.get(question.key, Answer(Choice.UNSURE))
            effect, made = _settle(question, answer, review_pass, now)
            effects[effect] += 1
            for row in made:
                row.act = f"{review_pass.number}:{question.key}"
            rows += FindingEvent.objects.bulk_create(made)
            if made and question.asks == "same":
                now = desk(locked)
        follow_up.outcome = (
            ", ".join(f"{count} {effect}" for effect, count in effects.items()) + "."
        )
        follow_up.save()
        call = Call.objects.create(
            review_pass=review_pass,
            look=review_pass.looks.filter(kind=LookKind.PASTE, sound=True)[0],
            purpose=Purpose.FOLLOW_UP,
            prompt_hash=sha256(follow_up.prompt),
            prompt=follow_up.prompt,
            reply=reply,
        )
        locked.passes.filter(pk=review_pass.pk).update(last_event=newest_event(locked.pk))
        summary = f"Pasted the re-check for pass {number}: {follow_up.outcome}"
        covers = [call, *rows]
        audit.record(Action.REPLY_PASTED, summary, actor=actor, document=locked, covers=covers)
        return follow_up


def _settle(question: Unsettled, answer: Answer, review_pass: Pass, now: Desk) -> _Effect:
    entry = now.entry(question.finding)
    if answer.choice is Choice.UNSURE or _person_has_spoken(entry, review_pass):
        return _NOTHING
    if question.asks == "fixed":
        return _is_it_fixed(entry, question.true_in, answer, review_pass, now)
    if question.asks == "same":
        return _is_it_the_same(entry, question.sighting, answer, review_pass, now)
    origin = Origin.NEWLY_SAMPLED if answer.choice is Choice.YES else Origin.INTRODUCED
    if entry.number != question.finding or origin is entry.state.origin:
        return _NOTHING
    return "relabelled", corrections.relabelled(entry, origin, now, Source.MODEL, answer.note)


def _person_has_spoken(entry: Entry, review_pass: Pass) -> bool:
    return any(each.actor_id and each.pk > review_pass.last_event for each in entry.events)


def _is_it_fixed(
    entry: Entry, true_in: int, answer: Answer, review_pass: Pass, now: Desk
) -> _Effect:
    reported = any(each.review_pass_id == review_pass.pk for each in entry.sightings)
    if reported or not (entry.status.is_open or entry.status is Status.EDITED):
        return _NOTHING
    at = (now.revision.number, review_pass.number)
    if answer.choice is Choice.NO:
        event = Event(Happened.NOT_FIXED, Source.MODEL, *at, answer.note)
        return "not fixed", [FindingEvent.of(event, entry.pk)]
    old = now.document.revisions.get(number=true_in)
    placed = Placement.objects.filter(finding=entry.pk, revision=old).first()
    passages = passages_from_json(placed.passages) if placed else ()
    if not accept_fix(answer, old.text, now.revision.text, entry.sightings[-1].claim, passages):
        return "called fixed without pointing at a change, so not accepted", []
    note = f"{answer.note} The re-check points at {excerpt(answer.quote)}.".strip()
    return "confirmed fixed", [
        FindingEvent.of(Event(Happened.FIXED, Source.MODEL, *at, note), entry.pk)
    ]


def _is_it_the_same(
    earlier: Entry, index: int, answer: Answer, review_pass: Pass, now: Desk
) -> _Effect:
    sighting = review_pass.sightings.select_related("finding")[index]
    linked = now.entry(sighting.finding.number)
    if answer.choice is Choice.NO and linked is earlier and sighting.finding_id == earlier.pk:
        return "told apart", corrections.split_off(earlier, sighting, now, Source.MODEL)
    opened_now = linked.events[0].pass_number == review_pass.number
    if answer.choice is Choice.YES and opened_now and not _person_has_spoken(linked, review_pass):
        note = f"The follow-up says that {linked.id} repeats it. {answer.note}".strip()
        return "merged", corrections.merged(earlier, linked, now, Source.MODEL, note)
    return _NOTHING
