"""One step of lineage: follow the known findings, link the sightings, date the new findings."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from types import MappingProxyType

from reviewapp.core.claims import Passage, Span, touches
from reviewapp.core.comparable import comparable
from reviewapp.core.ledger import Event, Happened
from reviewapp.core.lineage.checked import Failures
from reviewapp.core.lineage.following import Followed, Follower
from reviewapp.core.lineage.linking import Linker
from reviewapp.core.lineage.origin import Provenance, origins
from reviewapp.core.lineage.questions import Answer, Question
from reviewapp.core.lineage.values import Outcome, Sighting, Step, Tracked
from reviewapp.core.vocabulary import Status


def trace(step: Step, answers: Mapping[str, Answer] = MappingProxyType({})) -> Outcome:
    step = replace(step, text_of=cache(step.text_of))
    failures, linker = Failures(step), Linker(step, answers)
    known = {each.number: each for each in step.findings if each.state.merged_into is None}
    followers, followed = {}, {}
    # In this order, findings that need the same pair of revisions aligned come together.
    for finding in sorted(known.values(), key=lambda each: (each.state.last_true, each.number)):
        followers[finding.number] = Follower(finding, step, failures)
        followed[finding.number] = followers[finding.number].follow(answers)
        linker.know(finding, followed[finding.number])

    links = linker.link()
    reports: dict[int, list[int]] = defaultdict(list)
    for index in sorted(range(len(links)), key=lambda i: _precedence(step.sightings[i])):
        reports[links[index].finding].append(index)
    firsts = [indexes[0] for number, indexes in reports.items() if number not in known]
    provenance = origins(step, firsts, answers, failures)
    fixed = [
        (known[number], each)
        for number, each in followed.items()
        if number not in reports and _just_fixed(step, known[number], each)
    ]

    events: list[tuple[int, Event]] = []
    places = {number: each.places for number, each in followed.items()}
    for number in sorted(known.keys() | reports.keys()):
        sightings = [step.sightings[index] for index in reports.get(number, ())]
        happened = [_report(step, each) for each in sightings]
        if number not in known:
            first = provenance[reports[number][0]]
            happened[0] = _opening(happened[0], first, _cause(step, first, fixed))
        elif lead := _before_reports(followers[number], followed[number], sightings):
            # The last event gives the status its cause, so the reports carry the evidence too.
            happened = [lead, *(replace(each, note=lead.note) for each in happened)]
        if sightings:
            places[number] = _places(sightings, known.get(number), places.get(number, ()))
        events += ((number, event) for event in happened)

    questions: list[Question] = [q for n in sorted(followed) if (q := followed[n].question)]
    questions += linker.questions
    questions += (each.question for each in provenance.values() if each.question)
    return Outcome(links, tuple(events), places, tuple(questions))


def _just_fixed(step: Step, finding: Tracked, followed: Followed) -> bool:
    if followed.event:
        return followed.event.what in (Happened.TOUCHED, Happened.FIXED)
    # A person, or a flagged pass, may have seen the fix before this pass did.
    return followed.fixed and finding.state.last_true >= (step.reviewed_before or 0)


def _precedence(sighting: Sighting) -> tuple[bool, bool]:
    """The best-founded sighting opens a finding: a check's, or else one that was located."""
    return not sighting.check, not sighting.located


def _report(step: Step, sighting: Sighting) -> Event:
    at, severity = (step.revision, step.pass_number), sighting.claim.severity
    return Event(Happened.REPORTED, sighting.source, *at, "", severity, sighting.located)


def _opening(report: Event, first: Provenance, cause: int | None) -> Event:
    """For an opinion, the source says how the origin was told. Evidence keeps its own."""
    opened = replace(report, what=Happened.OPENED, origin=first.origin, since=first.since)
    source = first.source if first.note and not report.source.is_evidence else report.source
    return replace(opened, source=source, note=first.note, other=cause)


def _before_reports(
    follower: Follower, followed: Followed, sightings: list[Sighting]
) -> Event | None:
    """What following the finding showed, as far as a report of it does not overrule that."""
    if not any(each.located for each in sightings):
        return None if sightings else followed.event
    if follower.state.status is Status.DISMISSED:
        return follower.rewritten(sightings)
    came_back = followed.event and followed.event.what is Happened.CAME_BACK
    return followed.event if came_back else None


def _cause(step: Step, first: Provenance, fixed: list[tuple[Tracked, Followed]]) -> int | None:
    """The finding whose fix is the edit that made this one."""
    if first.cause is None or step.reviewed_before is None:
        return None
    before = step.reviewed_before
    for finding, followed in reversed(fixed):
        earlier = (each.span for each in finding.places.get(before, ()) if each.span)
        if touches(first.cause.here, followed.fixes) or touches(first.cause.there, earlier):
            return finding.number
    return None


def _places(
    sightings: list[Sighting], finding: Tracked | None, carried: tuple[Passage, ...]
) -> tuple[Passage, ...]:
    """Where it was just reported, and the places reported earlier that still read the same."""
    earlier = finding.sightings if finding else ()
    quoted = {comparable(passage.text) for each in earlier for passage in each.passages}
    reported = dict.fromkeys(passage for each in sightings for passage in each.passages)
    kept: list[Passage] = []
    taken: list[Span] = []  # Sorted, and so quick to search even for a fault in a thousand places.
    still = [each for each in carried if comparable(each.text) in quoted]
    # Of two that overlap the longer stays, since a fix may lie anywhere in it.
    for passage in (*sorted(reported, key=lambda each: -len(each.text)), *still):
        if span := passage.span:
            at = bisect_left(taken, span)
            if not touches(span, taken[max(0, at - 1) : at + 1]):
                taken.insert(at, span)
                kept.append(passage)
    if not kept:
        return carried or tuple(reported)
    order = {passage: place for place, passage in enumerate(dict.fromkeys([*reported, *still]))}
    return (*sorted(kept, key=order.__getitem__), *(each for each in reported if not each.span))
