"""The ledger as each pass left it."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from reviewapp.core.ledger import Happened, State, advance, fold
from reviewapp.core.vocabulary import Status
from reviewapp.models import FindingEvent
from reviewapp.queries.desk import Desk


def statuses_after(desk: Desk) -> dict[int, dict[int, Status]]:
    """By each applied pass's number, then each finding's key, in one walk of the events."""
    events = list(FindingEvent.objects.filter(finding__document=desk.document))
    ids = [event.id for event in events]
    histories: dict[int, list[FindingEvent]] = defaultdict(list)
    states: dict[int, State] = {}
    after, done = {}, 0
    for each in desk.passes:
        if each.applied:
            end = bisect_right(ids, each.last_event)
            for event in events[done:end]:
                history = histories[event.finding_id]
                history.append(event)
                states[event.finding_id] = _state_after(history, states.get(event.finding_id))
            after[each.number] = {pk: s.status for pk, s in states.items() if s.merged_into is None}
            done = end
    return after


def counts(statuses: Mapping[int, Status]) -> dict[str, int]:
    return Counter(status.value for status in statuses.values())


def _state_after(history: Sequence[FindingEvent], before: State | None) -> State:
    if before and history[-1].what != Happened.UNDONE:
        return advance(before, history[-1].as_value())
    undone = {event.undoes_id for event in history}
    kept = (each for each in history if each.id not in undone and each.what != Happened.UNDONE)
    return fold([each.as_value() for each in kept])
