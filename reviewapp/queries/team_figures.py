"""How a team's reviews go, over its documents. The sample and withdrawn text don't count."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import groupby
from statistics import median

from django.db.models import Count, F, Min, OuterRef, Q, QuerySet, Subquery, Sum

from reviewapp.core.cost import Cost
from reviewapp.core.ledger import Happened, State, fold
from reviewapp.core.vocabulary import Flag, Origin, Source, Status
from reviewapp.models import (
    Call,
    Document,
    FindingEvent,
    Look,
    LookKind,
    PassState,
    Sighting,
    SignOff,
    Team,
)

# Below this many, one case moves a share by more than ten points, so only the counts are shown.
ENOUGH = 10
_DOT = 16
_LAST_BAR = 6  # Passes. Any more share one bar, so that a stray document doesn't stretch a chart.


@dataclass
class Portion:
    part: int = 0
    whole: int = 0

    def add(self, is_part: bool) -> None:
        self.part += is_part
        self.whole += 1

    @property
    def places(self) -> range:
        """In pixels, for one dot to each case."""
        return range(_DOT // 2, self.whole * _DOT, _DOT)

    @property
    def percent(self) -> int | None:
        """Never 0 or 100 by rounding."""
        if self.whole < ENOUGH:
            return None
        lowest, highest = int(self.part > 0), 100 - (self.part < self.whole)
        return min(max(round(100 * self.part / self.whole), lowest), highest)


@dataclass
class Record:
    """One reviewer's."""

    name: str
    is_pasted: bool
    drift: Portion = field(default_factory=Portion)
    misquoting: Portion = field(default_factory=Portion)
    invented: Portion = field(default_factory=Portion)
    dismissed: Portion = field(default_factory=Portion)
    approvals: Portion = field(default_factory=Portion)
    cost: Cost = field(default_factory=lambda: Cost(0, 0, Decimal(0)))


@dataclass(frozen=True)
class Figures:
    passes_to_ship: list[tuple[str, Portion]]
    shipped: int
    median_passes: float | None
    later_findings: list[tuple[str, Portion]]
    reviewers: list[Record]


def figures(team: Team) -> Figures:
    documents = team.documents.filter(is_sample=False, withdrawn=None)
    looks = Look.objects.filter(
        review_pass__document__in=documents,
        review_pass__revision__is_withdrawn=False,
        kind__in=(LookKind.MODEL, LookKind.PASTE),
    ).order_by()
    counts, states = _passes_to_ship(documents), dict(_states(documents))
    return Figures(
        _spread(counts),
        len(counts),
        median(counts) if len(counts) >= ENOUGH else None,
        _later_findings(looks, states),
        _records(looks, states),
    )


def _passes_to_ship(documents: QuerySet[Document]) -> list[int]:
    """Up to the first sign-off that the verdict agreed with."""
    shipped = SignOff.objects.filter(document=OuterRef("pk"), decision="ship").order_by("pk")
    signed = documents.annotate(at=Subquery(shipped.values("created")[:1])).exclude(at=None)
    counted = Q(passes__state=PassState.DONE, passes__created__lte=F("at"), passes__overrules=None)
    rows = signed.annotate(taken=Count("passes", filter=counted)).values_list("pk", "taken")
    return [taken for _, taken in rows]


def _spread(counts: list[int]) -> list[tuple[str, Portion]]:
    tally = Counter(min(max(each, 1), _LAST_BAR) for each in counts)
    names = {1: "1 pass", _LAST_BAR: f"{_LAST_BAR} or more"}
    return [
        (names.get(number, f"{number} passes"), Portion(tally[number], len(counts)))
        for number in range(1, max(tally, default=0) + 1)
    ]


def _states(documents: QuerySet[Document]) -> Iterator[tuple[int, State]]:
    events = FindingEvent.objects.filter(finding__document__in=documents, undone_by=None)
    rows = events.exclude(what=Happened.UNDONE).order_by("finding_id", "pk").iterator()
    for finding, its in groupby(rows, key=lambda each: each.finding_id):
        history = [each.as_value() for each in its]
        if history[0].what is Happened.OPENED:
            yield finding, fold(history)


def _later_findings(looks: QuerySet[Look], states: dict[int, State]) -> list[tuple[str, Portion]]:
    """Those that a model first raised after a model had already read the document."""
    sound = looks.filter(sound=True).values_list("review_pass__document")
    first_look = dict(sound.annotate(first=Min("review_pass__number")))
    seen = Sighting.objects.filter(look__in=looks, source=Source.MODEL).order_by()
    raised = seen.values_list("finding", "finding__document").annotate(Min("review_pass__number"))
    origins = [
        state.origin
        for finding, document, number in raised
        if number > first_look.get(document, number)
        and (state := states.get(finding))
        and state.merged_into is None
        and state.status is not Status.UNGROUNDED
        and state.opening.pass_number in (number, None)
    ]
    names = {
        Origin.NEWLY_SAMPLED: "Newly sampled",
        Origin.INTRODUCED: "Introduced by an edit",
        Origin.NEW: "Otherwise new",
    }
    if not origins:
        return []
    return [(name, Portion(origins.count(origin), len(origins))) for origin, name in names.items()]


def _records(looks: QuerySet[Look], states: dict[int, State]) -> list[Record]:
    records: dict[tuple[str, str], Record] = {}
    of_look: dict[int, Record] = {}
    fields = ("kind", "name", "model", "sound", "flags", "said_ship")
    for look in looks.only(*fields).annotate(overrules=F("review_pass__overrules")).iterator():
        new = Record(look.label, look.kind == LookKind.PASTE)
        record = of_look[look.pk] = records.setdefault((look.kind, look.label), new)
        # The pass that overrules a flag applies the same reply again.
        if (look.sound or look.flags) and not look.overrules:
            flags = {each["flag"] for each in look.flags}
            record.drift.add(bool(flags & {Flag.PRAISE, Flag.PROSE}))
            record.misquoting.add(Flag.UNGROUNDED in flags)
            if look.said_ship is not None:
                record.approvals.add(look.said_ship)
    _add_findings(of_look, looks, states)
    calls = Call.objects.filter(look__in=looks.filter(kind=LookKind.MODEL)).order_by()
    spent = calls.values_list("look").annotate(Count("pk"), Count("cost"), Sum("cost"))
    for look_id, made, priced, known in spent:
        if look_id in of_look:
            of_look[look_id].cost += Cost(made, made - priced, known or Decimal(0))
    used = (each for each in records.values() if each.drift.whole or each.cost.calls)
    return sorted(used, key=lambda each: (-each.drift.whole, each.name))


def _add_findings(
    of_look: dict[int, Record], looks: QuerySet[Look], states: dict[int, State]
) -> None:
    counted: dict[int, set[str]] = defaultdict(set)
    seen = Sighting.objects.filter(look__in=looks, source=Source.MODEL)
    for look, finding, passages in seen.values_list("look", "finding", "passages").iterator():
        # A pass may finish between two of these queries.
        if look not in of_look or finding not in states:
            continue
        record = of_look[look]
        for passage in passages:
            record.invented.add(passage["start"] is None)
        if record.name not in counted[finding] and states[finding].merged_into is None:
            counted[finding].add(record.name)
            record.dismissed.add(states[finding].status is Status.DISMISSED)
