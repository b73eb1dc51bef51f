"""A reviewer whose replies a test can hold back, so that a fault strikes at a known moment."""

import json
import threading
from collections import Counter

from tests.support.installation import eventually
from tests.support.long_texts import sections

FAULT = "Refunds take ninety days."
SHORT = f"# Refunds\n\nAsk at the desk. {FAULT}\n"
LONG = sections(6, 1200, lambda number: FAULT if number == 1 else "")
_FINDING = {
    "severity": "major",
    "title": "The refund period is wrong",
    "why": "The law allows fourteen days, so a reader who relies on this would be misled.",
    "quotes": [FAULT],
}


def answer_to(prompt):
    findings = [_FINDING] if FAULT in prompt else []
    return json.dumps({"ship": not findings, "findings": findings})


class HeldReviewer:
    def __init__(self, model):
        self.model, self.held = model, 0
        self._allowed = float("inf")
        self._changed = threading.Condition()
        model.respond_with(self._respond)

    def allow(self, replies=float("inf")):
        """Give this many more replies, and hold the rest."""
        with self._changed:
            self._allowed = replies
            self._changed.notify_all()

    def wait_until_holding(self, calls):
        eventually(lambda: self.held >= calls, f"{calls} calls to be under way")

    @property
    def repeated(self):
        return {prompt for prompt, times in Counter(self.model.prompts).items() if times > 1}

    def _respond(self, prompt):
        with self._changed:
            self.held += 1
            while self._allowed <= 0:
                self._changed.wait()
            self.held -= 1
            self._allowed -= 1
        return answer_to(prompt)
