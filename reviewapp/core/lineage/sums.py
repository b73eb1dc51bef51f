"""The changed line behind a wrong total, which a report seldom quotes or names."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from reviewapp.core.claims import Span
from reviewapp.core.lineage.comparison import Comparison, Difference
from reviewapp.core.lineage.subject import Subject
from reviewapp.core.lineage.terms import terms, terms_of

# The lines of a sum stand within this many characters of it. Further finds more coincidences.
_REACH = 1000
# A total is quoted once or twice. More places would only cost time.
_MOST_SPANS = 4
# Outside a table, smaller differences than this match by chance too often.
_TELLING = 100
_AMOUNT = re.compile(r"\d{1,15}(?:\.\d{1,6})?")


def addends(subject: Subject, spans: list[Span], edits: Comparison) -> Iterator[Difference]:
    """Edits that move one figure by just what the finding says its quoted figure is out by."""
    for start, end in spans[:_MOST_SPANS]:
        quoted = terms(edits.here[start, end])
        stated, worked_out = _amounts(quoted), _amounts(subject.figures - quoted)
        if not stated or not worked_out:
            continue
        for edit in edits.at((start - _REACH, end + _REACH)):
            here, there = (_amounts(terms_of(w)) for w in (edit.lost_words, edit.gained_words))
            if edit.pinpoint and len(here) == len(there) == 1:
                shift = here.pop() - there.pop()
                telling = abs(shift) >= _TELLING or "|" in edit.here_text
                if telling and any(total + shift in worked_out for total in stated):
                    yield edit


def _amounts(some_terms: Iterable[str]) -> set[Decimal]:
    return {Decimal(each) for each in some_terms if _AMOUNT.fullmatch(each)}
