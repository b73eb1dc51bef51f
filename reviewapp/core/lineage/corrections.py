"""The events by which a wrong link or a wrong origin is put right."""

from dataclasses import replace

from reviewapp.core.ledger import Event, Happened, State
from reviewapp.core.vocabulary import Origin, Source, Status


def absorbing(survivor: State, joining: State, source: Source, note: str) -> list[Event]:
    """What a finding learns from one that turns out to be the same problem.

    The later word on it prevails. If both speak of one revision, the open one does, except that
    what a person let stand stays so under any wording.
    """
    if joining.status is Status.UNGROUNDED:
        return []
    newer = joining.last_true > survivor.last_true or survivor.status is Status.UNGROUNDED
    if not newer and not (joining.status.is_open and not survivor.status.is_open):
        return []
    severity = joining.highest_sighted
    events = [Event(Happened.REPORTED, source, joining.last_true, None, note, severity)]
    if (
        joining.status in (Status.EDITED, Status.RESOLVED)
        and survivor.status is not Status.DISMISSED
    ):
        events.append(replace(joining.cause, pass_number=None))
    return events


def relabelling(
    state: State, origin: Origin, opened_in: int, before: int, source: Source, note: str
) -> Event:
    """`before` is the revision that was reviewed before the one in which it was first reported."""
    since = min(state.since, before) if origin is Origin.NEWLY_SAMPLED else opened_in
    return Event(Happened.RELABELLED, source, opened_in, None, note, origin=origin, since=since)
