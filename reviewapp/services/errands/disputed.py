"""A finding, frozen as an errand about it begins: the ledger may move on before that ends."""

from collections.abc import Iterable
from typing import Any

from reviewapp.core.claims import Claim, Passage, Span
from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity, Status
from reviewapp.queries.ledger import Entry


def can_be_disputed(entry: Entry) -> bool:
    return entry.status not in (Status.RESOLVED, Status.DISMISSED)


def frozen(entry: Entry) -> dict[str, Any]:
    if not can_be_disputed(entry):
        raise Refused(f"{entry.id} is already settled. Mark it as open first, to dispute it.")
    claim = entry.claim
    return {
        "finding": entry.id,
        "claim": [claim.severity.value, claim.title, claim.why, list(claim.quotes)],
        "spans": stored_spans(entry.passages),
    }


def stored_spans(passages: Iterable[Passage]) -> list[list[int]]:
    return [list(each.span) for each in passages if each.span]


def claim_of(given: dict[str, Any]) -> Claim:
    severity, title, why, quotes = given["claim"]
    return Claim(Severity(severity), title, why, tuple(quotes))


def spans_of(stored: Iterable[list[int]]) -> list[Span]:
    return [(start, end) for start, end in stored]
