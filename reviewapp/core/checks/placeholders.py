import re
from collections.abc import Iterator

from reviewapp.core.checks.values import Fault
from reviewapp.core.outline import Outline


def placeholders(outline: Outline) -> Iterator[Fault]:
    for match in re.finditer(r"\b(?:TODO|TBD|TBC)\b", outline.text):
        yield Fault(match[0], f"Placeholder left in: {match[0]}", "Fill it in.", match.span())
