"""Findings from people and outside tools, which join the ledger between passes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce

from reviewapp.core.claims import Claim, Passage
from reviewapp.core.ledger import Event, Happened, State, advance
from reviewapp.core.lineage.questions import IsItTheSame
from reviewapp.core.lineage.trace import trace
from reviewapp.core.lineage.values import Link, Outcome, Step


@dataclass(frozen=True)
class Note:
    """What one person or tool says is wrong, and where."""

    reporter: str
    claim: Claim
    passages: tuple[Passage, ...] = ()


def trace_notes(step: Step) -> Outcome:
    """Like `trace`, but it speaks only of the findings that the step's sightings belong to.

    No model is at hand to ask, so a sighting joins a known finding only if that is beyond doubt:
    a needless finding can be merged, while a wrong link would hide what someone wrote.
    """
    known = {each.number: each.state for each in step.findings}
    trial = trace(step)
    unclear = {each.sighting for each in trial.questions if isinstance(each, IsItTheSame)}
    joining = [i for i, k in enumerate(trial.links) if k.finding in known and i not in unclear]
    opening = sorted(set(range(len(trial.links))) - set(joining))
    links: dict[int, Link] = {}
    events: dict[int, list[Event]] = defaultdict(list)
    places: dict[int, tuple[Passage, ...]] = {}
    for indexes, findings in ((joining, step.findings), (opening, ())):
        if not indexes:
            continue
        free = max([step.next_number, *(number + 1 for number in places)])
        sightings = tuple(step.sightings[index] for index in indexes)
        part = trace(replace(step, findings=findings, sightings=sightings, next_number=free))
        links |= zip(indexes, part.links, strict=True)
        concerned = {link.finding for link in part.links}
        places |= {number: part.places[number] for number in concerned}
        for number, event in part.events:
            if number in concerned:
                events[number].append(replace(event, pass_number=None))
    told = ((n, event) for n in sorted(events) for event in _in_order(events[n], known.get(n)))
    return Outcome(tuple(links[index] for index in sorted(links)), tuple(told), places, ())


def _in_order(events: Sequence[Event], before: State | None) -> Sequence[Event]:
    """Outside a pass, a report after "came back" would turn that into "still open"."""
    if before is None:
        return events
    reports = [each for each in events if each.what is Happened.REPORTED]
    if reduce(advance, reports, before).status.is_open:
        return reports
    return [*reports, *(each for each in events if each not in reports)]
