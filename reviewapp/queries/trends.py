"""What the drift guard needs to know across passes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Count, Q, Sum
from django.db.models.functions import Length

from reviewapp.core.comparable import comparable
from reviewapp.core.coverage import PassKind
from reviewapp.core.drift import is_wish
from reviewapp.core.trends import Habit, Rating, Sample, Trend, trends
from reviewapp.core.vocabulary import DRIFTED, ReplyKind, Severity
from reviewapp.models import Call, Look, LookKind, Purpose
from reviewapp.models.findings import passages_from_json
from reviewapp.queries.desk import Desk

# A model behind one name changes over time, so only this many of its looks speak for it.
_LATEST_LOOKS = 30


@dataclass(frozen=True)
class Trends:
    samples: list[Sample]
    warnings: list[Trend]


def trends_of(desk: Desk) -> Trends:
    samples = list(_samples(desk))
    reviewers = () if desk.document.is_sample else {each.reviewer for each in samples}
    habits = {name: _habit(desk.document.team_id, name) for name in reviewers}
    return Trends(samples, trends(samples, habits))


def _samples(desk: Desk) -> Iterable[Sample]:
    calls = Call.objects.filter(review_pass__document=desk.document, purpose=Purpose.LOOK)
    sizes = dict(calls.order_by().values_list("look").annotate(size=Sum(Length("reply"))))
    ratings = _ratings(desk)
    # The pass that overrules a flag applies the same replies again.
    overruled = {each.overrules_id for each in desk.passes}
    for each in desk.passes:
        if each.applied and each.kind == PassKind.FULL and each.pk not in overruled:
            for look in each.looks.all():
                if look.is_sampled and (look.sound or look.reply_kind in DRIFTED):
                    size = sizes.get(look.pk, 0)
                    yield Sample(each.number, look.name, size, tuple(ratings[look.pk]), each.brief)


def _ratings(desk: Desk) -> dict[int, list[Rating]]:
    ratings = defaultdict(list)
    for entry in desk.entries:
        for each in entry.sightings:
            if each.look_id:
                passages = passages_from_json(each.passages)
                words = tuple(sorted({comparable(p.text) for p in passages if p.span}))
                rating = Rating(entry.number, Severity(each.severity), words, is_wish(each.claim))
                ratings[each.look_id].append(rating)
    return ratings


def _habit(team: int, reviewer: str) -> Habit:
    looks = Look.objects.filter(
        Q(sound=True) | Q(reply_kind=ReplyKind.PRAISE),
        name=reviewer,
        kind__in=(LookKind.MODEL, LookKind.PASTE),
        review_pass__kind=PassKind.FULL,
        review_pass__document__team=team,
        review_pass__document__is_sample=False,
    )
    counted = looks.annotate(found=Count("sightings")).order_by("-id")
    rows = list(counted.values_list("review_pass__document", "found")[:_LATEST_LOOKS])
    return Habit(len({document for document, _ in rows}), sum(found for _, found in rows))
