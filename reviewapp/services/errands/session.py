"""An errand's way to its models."""

from collections.abc import Sequence

from reviewapp.core import drift
from reviewapp.core.claims import CheckResult
from reviewapp.core.coverage import Terms
from reviewapp.core.drift import Judgement
from reviewapp.llm import client, prompting
from reviewapp.llm.planning import Planner
from reviewapp.llm.values import Prompt
from reviewapp.models import Errand, ErrandCall, Look, LookKind, Reviewer
from reviewapp.services import reviewers
from reviewapp.services.running import calls
from reviewapp.services.running.faults import patiently
from reviewapp.services.running.leases import Lease


class AwaitingPaste(Exception):
    def __init__(self, step: str, prompt: str) -> None:
        self.awaited = {"step": step, "prompt": prompt}


class Session:
    def __init__(self, errand: Errand, lease: Lease) -> None:
        self.errand, self._lease = errand, lease
        self.say = lease.say

    def who(self, role: str) -> Look:
        """Unsaved: it only says which reviewer this is, and the way to it."""
        look = Look(**self.errand.roles[role])
        # It may have been removed since. Its address still holds, as for a pass.
        look.reviewer = Reviewer.objects.filter(pk=look.reviewer_id or 0).first()
        return look

    def window(self, role: str) -> int | None:
        who = self.who(role)
        return (
            None if who.kind == LookKind.PASTE else client.context_window(reviewers.endpoint(who))
        )

    def ask(self, step: str, role: str, prompt: Prompt) -> ErrandCall:
        """The reply for this step, which is paid for once. Each is a fresh context."""
        if saved := self.errand.calls.filter(step=step).first():
            return saved
        who = self.who(role)
        if who.kind == LookKind.PASTE:
            raise AwaitingPaste(step, prompt.as_text())
        with calls.paying(self._lease, who, self.errand.document_id, prompt) as exchange:
            defaults = {"reviewer": who.name, **exchange}
            rows = self.errand.calls
            return patiently(lambda: rows.get_or_create(step=step, defaults=defaults))[0]

    def fresh_look(
        self,
        step: str,
        role: str,
        text: str,
        results: Sequence[CheckResult] = (),
        *,
        terms: Terms | None = None,
    ) -> list[Judgement]:
        """A full look at any text, in parts if need be, that goes into no ledger."""
        terms = terms or self.errand.terms
        if self.who(role).kind == LookKind.PASTE:
            prompts = [prompting.fresh_look(text, terms, results)]
        else:
            planner = Planner(text, terms, results, self.window(role))
            prompts = [task.prompt for task in planner.full_look()]

        def judged(index: int) -> Judgement:
            call = self.ask(f"{step}, part {index + 1}" if index else step, role, prompts[index])
            return drift.classify(call.reply, text, cut_off=call.cut_off, bar=terms.bar)

        return calls.in_parallel(judged, range(len(prompts)), most=8)
