"""What a pass works on: its document's texts, the checks' results and the edits."""

from functools import cache, cached_property

from reviewapp.core.alignment import Alignment, align
from reviewapp.core.checks import CHECKS, run_checks
from reviewapp.core.claims import CheckResult
from reviewapp.core.lineage.questions import Change
from reviewapp.llm import planning_fixes, prompting
from reviewapp.llm.planning import Planner, Task
from reviewapp.llm.values import Prompt
from reviewapp.models import Pass


class Material:
    def __init__(self, review_pass: Pass) -> None:
        self.review_pass = review_pass
        self.revision = review_pass.revision
        self.text = self.revision.text
        every = frozenset(check.name for check in CHECKS if review_pass.run_checks)
        self.checks_run = every - set(review_pass.checks_off)
        self.text_of = cache(self._text_of)
        self.results_of = cache(self._results_of)

    @property
    def results(self) -> tuple[CheckResult, ...]:
        return self.results_of(self.revision.number)

    @cached_property
    def changes(self) -> list[Change]:
        """The edits since the pass that a fixes-only pass continues from."""
        old, edits = self._base_text, self._alignment.edits
        return [Change(old[slice(*edit.old)], self.text[slice(*edit.new)]) for edit in edits]

    def planner(self, window: int | None) -> Planner:
        return Planner(self.text, self.review_pass.terms, self.results, window)

    def tasks(self, planner: Planner) -> list[Task]:
        if self.review_pass.base_id:
            return planning_fixes.fixes_only(planner, self._base_text, self._alignment)
        return planner.full_look()

    def whole_prompt(self) -> Prompt:
        terms = self.review_pass.terms
        if self.review_pass.base_id:
            return prompting.fixes_only(self.text, terms, self.results, self.changes)
        return prompting.fresh_look(self.text, terms, self.results)

    @property
    def _base_text(self) -> str:
        base = self.review_pass.base
        return base.revision.text if base else self.text

    @cached_property
    def _alignment(self) -> Alignment:
        return align(self._base_text, self.text)

    def _text_of(self, number: int) -> str:
        if number == self.revision.number:
            return self.text
        return self.review_pass.document.revisions.values_list("text", flat=True).get(number=number)

    def _results_of(self, number: int) -> tuple[CheckResult, ...]:
        if not self.checks_run:
            return ()
        off, constraints = self.review_pass.checks_off, self.review_pass.terms.constraints
        return run_checks(self.text_of(number), off=off, constraints=constraints)
