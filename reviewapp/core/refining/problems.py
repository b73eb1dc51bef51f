"""Every problem that a run knew of, and which of them a person still has to hear about."""

from collections.abc import Sequence
from dataclasses import replace

from reviewapp.core.claims import Passage
from reviewapp.core.grounding import Locator
from reviewapp.core.refining.copy import Copy
from reviewapp.core.refining.values import Plan, Problem, Round
from reviewapp.core.vocabulary import Source, Status
from reviewapp.core.wording import finding_id


def problems_of(copy: Copy, plan: Plan, trail: Sequence[Round]) -> tuple[Problem, ...]:
    finders = {number: turn.reviewer for turn in trail for number in turn.found}
    problems = []
    for number, each in sorted(copy.findings.items()):
        if each.state.status is Status.DISMISSED:
            continue
        is_known, first = number < plan.next_number, each.sightings[0]
        by_checks = first.source is Source.CHECK
        problem = Problem(
            number=number,
            label=finding_id(number) if is_known else f"R{number - plan.next_number + 1}",
            is_known=is_known,
            claim=replace(first.claim, severity=each.state.severity),
            status=each.state.status,
            found_by="checks" if by_checks else finders.get(number, ""),
            passages=copy.passages(number),
            only_in_copy=each.state.since > 1,
            needs=_needs(number, copy, trail),
        )
        problems.append(problem)
    return tuple(problems)


def _needs(number: int, copy: Copy, trail: Sequence[Round]) -> tuple[int, ...]:
    """Its own hunks, if its own fix is what settled it. Otherwise it may be any of them."""
    numbered = list(enumerate(copy.hunks, 1))
    own = tuple(index for index, hunk in numbered if number in hunk.problems)
    settling = [turn.fixes for turn in trail if number in turn.resolved]
    is_own_doing = settling and any(f.number == number and not f.held for f in settling[-1])
    return own if own and is_own_doing else tuple(index for index, _ in numbered)


def loose_ends(problems: Sequence[Problem], accepted: set[int], text: str) -> list[int]:
    """Those that are in no ledger and may be true of `text`, which has the accepted hunks."""
    locator = Locator(text)

    def may_be_true(problem: Problem) -> bool:
        if not problem.only_in_copy or not problem.claim.quotes:
            return True
        return any(each.span for each in places_of(problem, locator))

    unsettled = (p for p in problems if not p.is_known and not p.is_settled_by(accepted))
    return [problem.number for problem in unsettled if may_be_true(problem)]


def places_of(problem: Problem, locator: Locator) -> tuple[Passage, ...]:
    """By the reviewer's quotes, or else by what the fixes made of those words."""
    hint = f"{problem.claim.title} {problem.claim.why}"
    quoted = locator.ground(problem.claim.quotes, hint)
    if all(each.span for each in quoted):
        return quoted
    reworded = locator.ground([each.text for each in problem.passages if each.span], hint)
    return max(quoted, reworded, key=lambda found: sum(bool(each.span) for each in found))
