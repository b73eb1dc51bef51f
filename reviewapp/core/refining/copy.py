"""The copy that refine works on: its texts, and a ledger that follows the document's own rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from reviewapp.core.claims import CheckResult, Passage
from reviewapp.core.drift import Kept
from reviewapp.core.ledger import Event, Happened, advance, fold
from reviewapp.core.lineage.values import Outcome, Sighting, Step, Tracked
from reviewapp.core.refining.values import Hunk, Known, Plan
from reviewapp.core.vocabulary import Source


@dataclass(frozen=True)
class Copy:
    """Immutable, so that going back to a sound state is keeping an earlier one."""

    texts: tuple[str, ...]  # Its revisions, counted from 1.
    findings: Mapping[int, Tracked]
    check: Callable[[str], tuple[CheckResult, ...]]
    checks_run: frozenset[str]
    next_number: int
    hunks: tuple[Hunk, ...] = ()
    passes: int = 0
    reviewed: int | None = None  # The revision that last had a sound look.

    @classmethod
    def of(
        cls,
        text: str,
        plan: Plan,
        check: Callable[[str], tuple[CheckResult, ...]],
        checks_run: frozenset[str],
    ) -> "Copy":
        findings = {each.number: _tracked(each) for each in plan.known}
        reviewed = 1 if plan.is_covered else None
        return cls((text,), findings, check, checks_run, plan.next_number, reviewed=reviewed)

    @property
    def text(self) -> str:
        return self.texts[-1]

    def passages(self, number: int) -> tuple[Passage, ...]:
        return self.findings[number].places.get(len(self.texts), ())

    def edited(self, text: str, hunks: tuple[Hunk, ...]) -> "Copy":
        return replace(self, texts=(*self.texts, text), hunks=hunks)

    def step(self, kept: Sequence[Kept] = ()) -> Step:
        now, look = len(self.texts), self.passes + 1
        by_checks = (
            Sighting(each.claim, now, each.passages, Source.CHECK, 0, each.check, each.key)
            for each in self.check(self.text)
        )
        by_model = (Sighting(each.claim, now, each.passages, Source.MODEL, look) for each in kept)
        return Step(
            pass_number=look,
            revision=now,
            reviewed_before=self.reviewed,
            history=tuple(range(1, now + 1)),
            text_of=lambda revision: self.texts[revision - 1],
            results_of=lambda revision: self.check(self.texts[revision - 1]),
            checks_run=self.checks_run,
            findings=tuple(self.findings.values()),
            sightings=(*by_checks, *by_model),
            next_number=self.next_number,
        )

    def after(self, step: Step, outcome: Outcome, *, is_sound: bool) -> "Copy":
        findings = dict(self.findings)
        for number, event in outcome.events:
            if known := findings.get(number):
                findings[number] = replace(known, state=advance(known.state, event))
            else:
                findings[number] = Tracked(number, fold([event]), (), {})
        for sighting, link in zip(step.sightings, outcome.links, strict=True):
            known = findings[link.finding]
            findings[link.finding] = replace(known, sightings=(*known.sightings, sighting))
        for number, passages in outcome.places.items():
            known = findings[number]
            findings[number] = replace(known, places={**known.places, step.revision: passages})
        return replace(
            self,
            findings=findings,
            next_number=max([self.next_number, *(number + 1 for number in findings)]),
            passes=step.pass_number,
            reviewed=step.revision if is_sound else self.reviewed,
        )


def _tracked(known: Known) -> Tracked:
    events = [Event(Happened.OPENED, known.said[0].source, 1, severity=known.highest_sighted)]
    if known.severity is not known.highest_sighted:
        events.append(Event(Happened.RATED, Source.PERSON, 1, severity=known.severity))
    if known.is_let_stand:
        events.append(Event(Happened.LET_STAND, Source.PERSON, 1))
    sightings = tuple(
        Sighting(each.claim, 1, known.passages, each.source, 0, each.check, each.key)
        for each in known.said
    )
    return Tracked(known.number, fold(events), sightings, {1: known.passages})
