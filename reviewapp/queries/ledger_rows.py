"""The ledger's rows as plain tuples. Most are only counted, and a model instance costs far more."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import attrgetter
from typing import Any

from reviewapp.core.ledger import Event, State, fold
from reviewapp.models import FindingEvent, Look, Member, Sighting

Row = Any  # A named tuple that starts with one of the lists of columns below.

EVENT_COLUMNS = [field.attname for field in FindingEvent._meta.fields]
SIGHTING_COLUMNS = [field.attname for field in Sighting._meta.fields]
_VALUE_COLUMNS = list(Event.__dataclass_fields__)
_value_of = attrgetter(*_VALUE_COLUMNS)
# Room for a few large documents in use at once. A history takes about a kilobyte.
_HISTORIES_KEPT = 4096


def state_of(events: Iterable[Row]) -> State:
    return _folded(tuple(map(_value_of, events)))


@lru_cache(_HISTORIES_KEPT)
def _folded(history: tuple[tuple[Any, ...], ...]) -> State:
    """Keyed by everything that the events say, so it can never be out of date."""
    rows = (FindingEvent(**dict(zip(_VALUE_COLUMNS, each, strict=True))) for each in history)
    return fold([row.as_value() for row in rows])


def event_of(row: Row, members: Mapping[int, Member]) -> FindingEvent:
    event = FindingEvent.from_db("default", EVENT_COLUMNS, row[: len(EVENT_COLUMNS)])
    if row.actor_id:
        event.actor = members[row.actor_id]
    return event


def sighting_of(row: Row, looks: Mapping[int, Look]) -> Sighting:
    sighting = Sighting.from_db("default", SIGHTING_COLUMNS, row)
    if row.look_id:
        sighting.look = looks[row.look_id]
    return sighting
