"""Runs of findings in which each fix caused the next."""

from collections.abc import Mapping

from reviewapp.core.ledger import State

# One fix that goes wrong is a slip. Two in a row mean that the passage needs rethinking.
_SHORTEST = 3


def chains(states: Mapping[int, State]) -> list[tuple[int, ...]]:
    """The longest chains of finding numbers, first cause first. `states` is by number."""
    cause_of = {
        number: _survivor(state.caused_by, states)
        for number, state in states.items()
        if state.caused_by in states and state.caused_by is not None and state.merged_into is None
    }
    found = []
    for last in sorted(cause_of.keys() - cause_of.values()):
        chain, number = {last: None}, last
        while number in cause_of and cause_of[number] not in chain:
            number = cause_of[number]
            chain[number] = None
        if len(chain) >= _SHORTEST:
            found.append(tuple(reversed(chain)))
    return found


def _survivor(number: int, states: Mapping[int, State]) -> int:
    for _ in states:
        into = states[number].merged_into
        if into is None or into not in states:
            break
        number = into
    return number
