"""The errand that refines a copy: the loop's way to its models, within the cost cap."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

from reviewapp.core.alignment import align
from reviewapp.core.checks import CHECKS
from reviewapp.core.cost import dollars
from reviewapp.core.drift import Judgement
from reviewapp.core.errors import Refused
from reviewapp.core.fixes import Suggestion, Vetting, Wanted
from reviewapp.core.lineage.questions import Answer, Change, Question
from reviewapp.core.plain import from_plain, to_plain
from reviewapp.core.refining.copy import Copy
from reviewapp.core.refining.loop import Loop
from reviewapp.core.refining.problems import loose_ends
from reviewapp.core.refining.values import Plan, Result, Round, Stop, Stopped
from reviewapp.llm import fixing, planning_fixes, prompting
from reviewapp.llm.answers import read_answers
from reviewapp.llm.planning import Planner, Reach, Task
from reviewapp.llm.values import ModelFailed, Prompt, TooLong
from reviewapp.models import Call, Errand, ErrandCall, LookKind, Proposal
from reviewapp.services.errands.fixes import Fixer
from reviewapp.services.errands.session import Session
from reviewapp.services.running.reading import Judge, settled
from reviewapp.services.spending import OverCap

# More at once saves calls, but answers grow careless and the reply may be cut off.
_QUESTIONS_AT_ONCE = 12


def run(session: Session) -> dict[str, object]:
    errand = session.errand
    plan = from_plain(Plan, errand.given)
    models = _Models(session, plan)
    checks_run = frozenset(check.name for check in CHECKS) - set(errand.checks_off)
    copy = Copy.of(errand.revision.text, plan, models.check, checks_run)
    result = Loop(copy, plan, errand.terms.bar, models).run()
    if errand.cost.unpriced and plan.cost_cap is not None:
        models.notes.append("A model's price is unknown, so the cost cap could not apply to it.")
    return dict(to_plain(replace(result, notes=tuple(dict.fromkeys(models.notes)))))


def apply(errand: Errand) -> None:
    result = from_plain(Result, errand.result)
    loose = loose_ends(result.problems, set(), errand.revision.text)
    Proposal.objects.create(
        document=errand.document, errand=errand, is_decided=not result.hunks, loose=loose
    )


class _Models:
    def __init__(self, session: Session, plan: Plan) -> None:
        self._session, self._cap, self._errand = session, plan.cost_cap, session.errand
        self._terms = self._errand.terms
        self.check = cache(self.vetting("").results)
        self.notes: list[str] = []

    def vetting(self, text: str) -> Vetting:
        return Vetting(text, self._errand.checks_off, self._terms.constraints)

    def draft(self, turn: Round) -> str:
        with _stopping():
            call = self._ask("first draft", turn.writer, fixing.draft(self._terms))
        text = fixing.read_draft(call.reply)
        if call.cut_off or not text:
            fault = "was cut off" if call.cut_off else "was empty"
            raise Stopped(Stop.FAILED, f"The first draft {fault}. Try another model.")
        return text

    def fixes(self, turn: Round, on: Vetting, wanted: Sequence[Wanted]) -> Iterator[Suggestion]:
        with _stopping():
            fixer = Fixer(self._session, self._ask, turn.writer, on)
            yield from fixer.suggestions(f"round {turn.number}, fixes", wanted)

    def look(self, turn: Round, text: str, since: str | None) -> Iterator[Judgement]:
        step = f"round {turn.number}, {turn.look} look" if turn.number else "first review"
        with _stopping():
            yield from self._read(
                step, turn.reviewer, text, self._tasks(turn.reviewer, text, since)
            )

    def answers(self, turn: Round, asked: Sequence[Question]) -> Iterator[tuple[str, Answer]]:
        with _stopping():
            for index, batch in enumerate(self._batches(turn.reviewer, asked) if asked else (), 1):
                step = f"round {turn.number}, re-check {index}"
                call = self._ask(step, turn.reviewer, prompting.follow_up(batch))
                given = {} if call.cut_off else read_answers(call.reply)
                yield from ((each.key, given[each.key]) for each in batch if each.key in given)

    def _ask(self, step: str, role: str, prompt: Prompt) -> ErrandCall:
        """Calls go one at a time, so the cap is passed by one call at most."""
        if not self._errand.calls.filter(step=step).exists():
            cap, spent = self._cap, self._errand.cost.known
            if cap is not None and spent >= cap:
                why = f"This run has cost {dollars(spent)}, and its cap is {dollars(cap)}."
                raise Stopped(Stop.COST, why)
            self._session.say(f"{step.capitalize()}: waiting for {role}.")
        return self._session.ask(step, role, prompt)

    def _is_pasted(self, role: str) -> bool:
        return self._session.who(role).kind == LookKind.PASTE

    def _tasks(self, role: str, text: str, since: str | None) -> list[Task]:
        results = self.check(text)
        planner = Planner(text, self._terms, results, self._session.window(role))
        if since is None:
            if self._is_pasted(role):
                return [Task(Reach.WHOLE, prompting.fresh_look(text, self._terms, results))]
            return planner.full_look()
        alignment = align(since, text)
        if not self._is_pasted(role):
            return planning_fixes.fixes_only(planner, since, alignment)
        changes = [Change(since[slice(*e.old)], text[slice(*e.new)]) for e in alignment.edits]
        return [Task(Reach.EDITS, prompting.fixes_only(text, self._terms, results, changes))]

    def _read(self, step: str, role: str, text: str, tasks: Sequence[Task]) -> Iterator[Judgement]:
        for index, task in enumerate(tasks, 1):
            named = f"{step}, part {index}" if tasks[1:] else step
            try:
                judged = self._judged(named, role, Judge(text, self._terms.bar, task.span), task)
            except TooLong:
                if not (smaller := task.smaller()):
                    raise
                yield from self._read(f"{named}, cut", role, text, smaller)
            else:
                self.notes += filter(None, [task.note])
                if aside := judged.reply.out_of_scope:
                    self.notes.append(f"Outside the scope, {role} remarked: {aside}")
                yield judged

    def _judged(self, step: str, role: str, judge: Judge, task: Task) -> Judgement:
        def ask(purpose: str, prompt: Prompt) -> Call:
            call = self._ask(f"{step}, {purpose}" if purpose else step, role, prompt)
            return Call(reply=call.reply, cut_off=call.cut_off)

        first = ask("", task.prompt)
        try:
            return (
                judge(first) if self._is_pasted(role) else settled(judge, task.prompt, first, ask)
            )
        except Stopped:
            return judge(first)  # The cap allows no repair, but the reply was paid for.

    def _batches(self, role: str, asked: Sequence[Question]) -> Iterator[Sequence[Question]]:
        window = self._session.window(role)
        fits = window is None or fixing.size(prompting.follow_up(asked)) <= window // 2
        if len(asked) == 1 or self._is_pasted(role) or (fits and len(asked) <= _QUESTIONS_AT_ONCE):
            yield asked
        else:
            yield from self._batches(role, asked[: len(asked) // 2])
            yield from self._batches(role, asked[len(asked) // 2 :])


@contextmanager
def _stopping() -> Iterator[None]:
    try:
        yield
    except OverCap as over:
        raise Stopped(Stop.COST, str(over).partition(" Raise ")[0]) from None
    except (ModelFailed, Refused) as failure:
        raise Stopped(Stop.FAILED, f"{failure} The work so far is kept.") from None
