"""Who plays the parts that a person left open."""

from collections.abc import Sequence


def cast(named: Sequence[str | None], available: Sequence[str]) -> list[str]:
    """Each open part goes to whoever has the fewest so far.

    The last part is a judge's. It is cast first, and its player takes no other if anyone else can.
    """
    parts = list(named)
    last = parts[-1] = parts[-1] or min(available, key=parts.count)
    others = [each for each in available if each != last] or available
    for index, name in enumerate(parts):
        parts[index] = name or min(others, key=parts.count)
    return [name for name in parts if name]
