"""The changed line behind a wrong total, which a report seldom quotes or names."""

from collections.abc import Iterable, Iterator
from decimal import Decimal

from reviewapp.core import lazy
from reviewapp.core.claims import Span
from reviewapp.core.lineage.comparison import Comparison, Difference
from reviewapp.core.lineage.subject import Subject
from reviewapp.core.lineage.terms import terms, terms_of

# The lines of a sum stand within this many characters of it. Further finds more coincidences.
_REACH = 1000
# A total is quoted once or twice. More places would only cost time.
_MOST_SPANS = 4
_AMOUNT = lazy.pattern(r"\d{1,15}(?:\.\d{1,6})?")


def addends(subject: Subject, spans: list[Span], edits: Comparison) -> Iterator[Difference]:
    """Rows that moved by just what the finding says a figure of their table is out by."""
    for start, end in spans[:_MOST_SPANS]:
        quoted = terms(edits.here[start, end])
        stated, worked_out = _amounts(quoted), _amounts(subject.figures - quoted)
        if not stated or not worked_out:
            continue
        for edit in edits.at((start - _REACH, end + _REACH)):
            here, there = (_amounts(terms_of(w)) for w in (edit.lost_words, edit.gained_words))
            if edit.pinpoint and len(here) == len(there) == 1:
                shift = here.pop() - there.pop()
                between = edits.here[min(start, edit.here[0]), max(end, edit.here[1])]
                if _one_table(between) and any(total + shift in worked_out for total in stated):
                    yield edit


def _one_table(text: str) -> bool:
    """In prose, too many unrelated figures differ by the right amount."""
    return all("|" in line for line in text.splitlines())


def _amounts(some_terms: Iterable[str]) -> set[Decimal]:
    return {Decimal(each) for each in some_terms if _AMOUNT.fullmatch(each)}
