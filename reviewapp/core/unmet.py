"""Findings for requirements that a reviewer called unmet and then did not report."""

import re
from collections.abc import Iterable, Sequence

from reviewapp.core.claims import Claim
from reviewapp.core.drift import Kept
from reviewapp.core.lineage.terms import terms
from reviewapp.core.requirements import Checked
from reviewapp.core.vocabulary import Severity
from reviewapp.core.wording import shortened

_WHY = "The reviewer answered that the document does not meet this, and gave no finding for it: {}"


def unreported(checklist: Iterable[Checked], kept: Sequence[Kept]) -> tuple[Kept, ...]:
    """Breaking an explicit requirement is major. In doubt it is opened: a twin can be merged."""
    claims = [each.claim for each in kept if each.claim.severity.meets(Severity.MAJOR)]
    said = [f"{each.title} {each.why}" for each in claims]
    unmet = (
        row.requirement
        for number, row in enumerate(checklist, 1)
        if row.met is False and not any(_is_about(row.requirement, number, each) for each in said)
    )
    after = max((each.index for each in kept), default=-1) + 1
    return tuple(Kept(index, _claim(each), ()) for index, each in enumerate(unmet, after))


def _is_about(requirement: str, number: int, said: str) -> bool:
    wanted = terms(requirement)
    return bool(re.search(rf"\bR{number}\b", said)) or 2 * len(wanted & terms(said)) > len(wanted)


def _claim(requirement: str) -> Claim:
    title = f"Requirement not met: {shortened(requirement, 150)}"
    return Claim(Severity.MAJOR, title, _WHY.format(requirement))
