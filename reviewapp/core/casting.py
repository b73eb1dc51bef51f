"""Who plays the parts that a person left open."""

from collections.abc import Sequence


def cast(named: Sequence[str | None], available: Sequence[str]) -> list[str]:
    """Each open part goes to whoever has the fewest so far, and the earliest of those."""
    parts = list(named)
    for index, name in enumerate(parts):
        parts[index] = name or min(available, key=parts.count)
    return [name for name in parts if name]
