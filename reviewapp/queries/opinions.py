"""What a document's looks say when taken together. It reads the desk, and makes no query."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from reviewapp.core import independence, panel, unseen
from reviewapp.core.coverage import PassKind
from reviewapp.core.independence import Rung
from reviewapp.core.vocabulary import Status
from reviewapp.models import Look, Pass, Revision
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry
from reviewapp.queries.passes import first_looks


@dataclass(frozen=True)
class Rated:
    """A reviewer, with its distance from the drafter."""

    name: str
    model: str
    lab: str
    rung: Rung
    is_recommended: bool = False


def rated(drafted_by: str, models: Iterable[tuple[str, str]]) -> list[Rated]:
    """From each reviewer's name and model."""
    rows = [(name, model, independence.rung(drafted_by, model)) for name, model in models]
    best = independence.best([rung for _, _, rung in rows])
    return [
        Rated(name, model, independence.lab_of(model), rung, place == best)
        for place, (name, model, rung) in enumerate(rows)
    ]


def reviewers_so_far(desk: Desk) -> list[Rated]:
    looks = (look for each in desk.passes for look in each.looks.all())
    used = dict.fromkeys((k.label, k.model) for k in looks if k.sound and k.is_sampled)
    return rated(desk.document.drafted_by, used)


@dataclass(frozen=True)
class Tiered:
    agreement: panel.Agreement
    pass_number: int


class Panels:
    """A reply that was repaired or overruled afterwards still belongs to its first panel."""

    def __init__(self, passes: Sequence[Pass]) -> None:
        self._first = first_looks(passes)
        self._models: dict[int, dict[int, str]] = defaultdict(dict)
        self._numbers = {each.pk: each.number for each in passes}
        for each in passes:
            for look in each.looks.all():
                if look.sound and look.is_sampled:
                    first = self._first[look.pk]
                    self._models[first.review_pass_id][first.pk] = look.model

    def tier_of(self, entry: Entry) -> Tiered | None:
        """In the latest panel that reported it."""
        looks = [self._first[s.look_id] for s in entry.sightings if s.look_id in self._first]
        reported_by = {look.pk for look in looks}
        for pass_id in sorted({look.review_pass_id for look in looks}, reverse=True):
            if agreed := panel.agreement(self._models[pass_id], reported_by):
                return Tiered(agreed, self._numbers[pass_id])
        return None


@dataclass(frozen=True)
class Left:
    revision: int
    estimate: unseen.Estimate
    is_current: bool  # It is about the present text.

    @property
    def headline(self) -> str:
        when = "" if self.is_current else f"Going by revision {self.revision}: "
        said = self.estimate.headline
        return when + (said[0].lower() + said[1:] if when else said)


def how_much_is_left(desk: Desk) -> Left | None:
    """From the latest text that had several full looks. Fixes don't remove what nobody saw."""
    by_text: dict[str, list[Pass]] = defaultdict(list)
    for each in reversed(full_looks(desk)):
        by_text[each.revision.text_hash].append(each)
    for text_hash, passes in by_text.items():
        if len(found := catches(desk, passes)) > 1:
            revision = passes[0].revision
            estimate = unseen.estimate(found, len(known_in(desk, revision).difference(*found)))
            is_current = text_hash == desk.revision.text_hash
            return Left(revision.number, estimate, is_current) if estimate else None
    return None


def full_looks(desk: Desk) -> list[Pass]:
    """The passes in which a model soundly read a whole text, under terms that still serve."""
    return [
        each
        for each in desk.passes
        if each.applied
        and each.kind == PassKind.FULL
        and sound_looks(each)
        and each.terms.serves(desk.terms)
        and not each.revision.is_withdrawn
    ]


def sound_looks(review_pass: Pass) -> list[Look]:
    return [look for look in review_pass.looks.all() if look.sound and look.is_sampled]


def catches(desk: Desk, passes: Sequence[Pass]) -> list[set[int]]:
    """For each sound look of these passes, the numbers of the countable findings it reported."""
    first = first_looks(desk.passes)
    found = {first[look.pk].pk: set[int]() for each in passes for look in sound_looks(each)}
    for entry in countable(desk):
        for sighting in entry.sightings:
            if sighting.look_id in first and (look := first[sighting.look_id].pk) in found:
                found[look].add(entry.number)
    return list(found.values())


def countable(desk: Desk) -> list[Entry]:
    """Not what the checks found: every look is told of that, so its overlap means nothing."""
    return [
        entry
        for entry in desk.at_bar
        if entry.status is not Status.UNGROUNDED and not any(s.check_name for s in entry.sightings)
    ]


def known_in(desk: Desk, revision: Revision) -> set[int]:
    return {
        entry.number
        for entry in countable(desk)
        if entry.state.since <= revision.number
        and (entry.status.is_open or revision.number <= entry.state.last_true)
    }
