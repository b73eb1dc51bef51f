"""What a reviewer or a check says is wrong, and where."""

from collections.abc import Iterable
from dataclasses import dataclass

from reviewapp.core.vocabulary import Severity

# Start and end in a revision's text, in code points.
Span = tuple[int, int]


def overlap(a: Span, b: Span) -> bool:
    return a[0] < b[1] and b[0] < a[1]


def touches(span: Span, others: Iterable[Span]) -> bool:
    return any(overlap(span, other) for other in others)


@dataclass(frozen=True)
class Claim:
    """One problem in a reviewer's words. An omission has no quotes."""

    severity: Severity
    title: str
    why: str
    quotes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Passage:
    """Words a finding is about, and their place in one revision.

    With a span, `text` is exactly what the revision has there. Without one the passage is gone or
    was never found, and `text` is the last known wording.
    """

    text: str
    span: Span | None


@dataclass(frozen=True)
class CheckResult:
    """One fault found by a check.

    `key` names the fault without its position ("Section 9"), so that the same fault has the same
    key in every revision. It is unique among one check's results for one text.
    """

    check: str
    key: str
    claim: Claim
    passages: tuple[Passage, ...]
