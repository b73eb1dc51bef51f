"""One step of lineage."""

from collections.abc import Mapping
from types import MappingProxyType

from reviewapp.core.claims import Passage
from reviewapp.core.ledger import Event, Happened
from reviewapp.core.lineage.questions import Answer
from reviewapp.core.lineage.values import Link, Outcome, Step
from reviewapp.core.vocabulary import Origin, Source


def trace(step: Step, answers: Mapping[str, Answer] = MappingProxyType({})) -> Outcome:
    """Link sightings to findings that have the same quotes, and look for the others' passages."""
    text, at = step.text_of(step.revision), (step.revision, step.pass_number)
    known = {s.claim.quotes or s.claim.title: f.number for f in step.findings for s in f.sightings}
    places: dict[int, tuple[Passage, ...]] = {}
    links, events, fresh = [], [], step.next_number
    for sighting in step.sightings:
        number = known.get(sighting.claim.quotes or sighting.claim.title)
        what, origin = Happened.REPORTED, None
        if number is None:
            number, fresh, what, origin = fresh, fresh + 1, Happened.OPENED, Origin.NEW
        severity, located = sighting.claim.severity, sighting.located
        events.append((number, Event(what, sighting.source, *at, "", severity, located, origin)))
        links.append(Link(number, "same-quotes", 1, 1.0))
        places[number] = sighting.passages
    for finding in (f for f in step.findings if f.number not in places):
        found = [(p.text, text.find(p.text)) for p in finding.sightings[-1].passages]
        places[finding.number] = tuple(
            Passage(words, (i, i + len(words)) if i >= 0 else None) for words, i in found
        )
        what = Happened.UNTOUCHED if all(i >= 0 for _, i in found) else Happened.TOUCHED
        events.append((finding.number, Event(what, Source.TEXT, *at)))
    return Outcome(tuple(links), tuple(events), places, ())
