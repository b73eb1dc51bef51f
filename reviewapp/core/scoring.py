"""Scoring a reviewer against known errors, and reading a labelled set of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from reviewapp.core.claims import Span, overlap
from reviewapp.core.drift import Kept
from reviewapp.core.errors import Refused
from reviewapp.core.grounding import Locator
from reviewapp.core.storable import storable

# Each row is at least one paid call.
USUAL_ROWS = 20
MOST_ROWS = 200
# Characters. The rows are stored with the test, and a row is meant to be a short text.
_LONGEST_ROW = 100_000
# Characters that a quote may run beyond an error. With more, quoting everything would catch all.
_SLACK = 300


@dataclass(frozen=True)
class Row:
    id: str
    text: str
    errors: Sequence[Span]
    exhaustive: bool = True  # If not, a finding elsewhere may be right, and is not noise.


def catches(finding: Kept, error: Span) -> bool:
    spans = (each.span for each in finding.passages if each.span)
    return any(
        overlap((start, end), error) and end - start <= error[1] - error[0] + _SLACK
        for start, end in spans
    )


def labelled_rows(content: bytes, most: int, seed: int) -> list[Row]:
    """A seeded sample, since a set's first rows tend to share one source."""
    if not 1 <= most <= MOST_ROWS:
        raise Refused(f"Choose between 1 and {MOST_ROWS} rows of the labelled set.")
    lines = content.decode("utf-8-sig", "replace").split("\n")
    rows = [_row(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    if not rows:
        raise Refused("The labelled set is empty. It needs one JSON object on each line.")
    return [rows[at] for at in sorted(Random(seed).sample(range(len(rows)), min(most, len(rows))))]


def _row(line: str, number: int) -> Row:
    try:
        data = json.loads(line)
        text, errors = data["text"], data["errors"]
        if not (isinstance(errors, list) and 0 < len(text.strip()) <= _LONGEST_ROW):
            raise ValueError
        spans = [_span(each, text) for each in errors]
        name = storable(str(data.get("id", f"line {number}")))[:100]
        return Row(name, storable(text), spans, data.get("exhaustive") is not False)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refused(
            f"Line {number} of the labelled set can't be used. It should be a JSON object with a "
            f"“text” of up to {_LONGEST_ROW:,} characters and a list of “errors”, each with a "
            "“start” and “end” in that text, or a “quote” from it."
        ) from None


def _span(error: dict[str, object], text: str) -> Span:
    start, end = error.get("start"), error.get("end")
    if isinstance(start, int) and isinstance(end, int) and 0 <= start < end <= len(text):
        return start, end
    return Locator(text).find(str(error["quote"]))[0]
