"""The list of checks, and running them."""

from collections import defaultdict
from collections.abc import Collection, Iterator

from reviewapp.core.checks.cross_references import cross_references
from reviewapp.core.checks.doubled_words import doubled_words
from reviewapp.core.checks.placeholders import placeholders
from reviewapp.core.checks.values import Check, Fault
from reviewapp.core.claims import CheckResult, Claim, Passage
from reviewapp.core.constraints import NO_CONSTRAINTS, Constraints
from reviewapp.core.outline import Outline
from reviewapp.core.vocabulary import Severity

# A new check is a function from an outline to faults, in a file of its own, and a line here.
CHECKS: tuple[Check, ...] = (
    Check("placeholders", "Placeholders", Severity.MAJOR, placeholders),
    Check("cross-references", "Cross-references", Severity.MAJOR, cross_references),
    Check("doubled-words", "Doubled words", Severity.MINOR, doubled_words),
)


def run_checks(
    text: str, *, off: Collection[str] = (), constraints: Constraints = NO_CONSTRAINTS
) -> tuple[CheckResult, ...]:
    """What the checks find, check by check, leaving out those named in `off`."""
    outline = Outline(text)
    return tuple(
        result for check in CHECKS if check.name not in off for result in _results(check, outline)
    )


def _results(check: Check, outline: Outline) -> Iterator[CheckResult]:
    by_key: dict[str, list[Fault]] = defaultdict(list)
    for fault in sorted(check.find(outline), key=lambda fault: fault.span):
        by_key[fault.key].append(fault)
    for key, faults in by_key.items():
        passages = tuple(Passage(outline.text[slice(*each.span)], each.span) for each in faults)
        quotes = tuple(dict.fromkeys(passage.text for passage in passages))
        claim = Claim(check.severity, faults[0].title, faults[0].why, quotes)
        yield CheckResult(check.name, key, claim, passages)
