"""Findings that a check made, which the same check can settle."""

from collections.abc import Iterable
from functools import cache

from reviewapp.core.lineage.likeness import wording_likeness
from reviewapp.core.lineage.subject import Kind, subject_of
from reviewapp.core.lineage.terms import phrase, terms
from reviewapp.core.lineage.values import Sighting, Step

CheckKey = tuple[str, str]
# A report this close to a check's wording says the same. Lower lets a check resolve more opinions.
_ALIKE = 0.4


def keys_of(sightings: Iterable[Sighting]) -> frozenset[CheckKey]:
    return frozenset((each.check, each.key) for each in sightings if each.check)


class Failures:
    """What the checks find in each revision, asked for at most once."""

    def __init__(self, step: Step) -> None:
        self.results = cache(step.results_of)
        self._known: dict[int, frozenset[CheckKey]] = {}

    def __getitem__(self, revision: int) -> frozenset[CheckKey]:
        if revision not in self._known:
            results = self.results(revision)
            self._known[revision] = frozenset((each.check, each.key) for each in results)
        return self._known[revision]


def checks_cover(sightings: tuple[Sighting, ...]) -> bool:
    """Whether the checks' results are all that anyone complained of in this finding."""
    results = [each for each in sightings if each.check]
    return all(_covered(each, results) for each in sightings if not each.check)


def _covered(report: Sighting, results: list[Sighting]) -> bool:
    faulty = {phrase(passage.text) for each in results for passage in each.passages}
    quoted = [phrase(passage.text) for passage in report.passages]
    if faulty and not all(any(a in b or b in a for a in faulty) for b in quoted):
        return False
    subject, theirs = subject_of(report.claim), [subject_of(each.claim) for each in results]
    known = terms(" ".join(faulty)).union(*(each.terms for each in theirs))
    named = subject.figures | terms(" ".join(subject.phrases))
    kinds = frozenset().union(*(each.kinds - each.guessed for each in theirs))
    if subject.title_kinds - kinds - {Kind.MISSING} or (named & terms(" ".join(quoted))) - known:
        return False
    # Sharing a sentence with the check's result is not enough: it must be about that result.
    tight = bool(quoted) and all(any(b in a for a in faulty) for b in quoted)
    alike = any(wording_likeness(report.claim, each.claim) >= _ALIKE for each in results)
    return tight or alike or bool((subject.kinds - subject.guessed) & kinds) or bool(named & known)
