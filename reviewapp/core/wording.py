"""Small pieces of English that messages share."""

from collections.abc import Sequence


def finding_id(number: int) -> str:
    return f"F{number}"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listed(items: Sequence[str], most: int = 6) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def spaced(text: str) -> str:
    """With one space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def cut(text: str, most: int) -> str:
    """At `most` characters, keeping its lines."""
    return text if len(text) <= most else text[: most - 1] + "…"


def shortened(text: str, most: int) -> str:
    """On one line, and cut at `most` characters."""
    line = spaced(text)
    return line if len(line) <= most else line[: most - 1].rstrip() + "…"
