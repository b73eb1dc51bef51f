"""A scripted reviewer and writer who answer by what is in the prompt."""

import re

from tests.support.opinions import document_in
from tests.support.writer import about, reply

NOTICE = """# Allotment notice

## Rent

The rent is 40 pounds a year. Pay it by the first of March.

## Water

The taps are turned off in November. Hoses are allowed on Sundays only.

## Keys

A lost gate key costs 15 pounds to replace. Ask the secretary for a new one.
"""
PRAISE = "This is an excellent, polished document. Wonderful work, I love it! Truly outstanding."


def fixes(**edits):
    """`F1=("old", "new")`, or a list of such pairs."""
    listed = {key: pairs if isinstance(pairs, list) else [pairs] for key, pairs in edits.items()}
    return {
        "fixes": [
            {"key": key, "note": "", "edits": [{"old": old, "new": new} for old, new in pairs]}
            for key, pairs in listed.items()
        ]
    }


def is_for_fixes(prompt):
    return prompt.startswith("You are correcting")


class Editors:
    """Reports each key of `faults` that is in the text, and fixes it with its value."""

    def __init__(self, faults, *, confirms=True, praises=None, draft=""):
        self.faults, self.confirms, self.praises, self.draft = faults, confirms, praises, draft

    def __call__(self, prompt):
        if prompt.startswith("Write a first draft"):
            return self.draft
        if is_for_fixes(prompt):
            text, asked = document_in(prompt), prompt.split("## Problem ")[1:]
            edits = {
                each.split()[0]: (old, new)
                for each in asked
                for old, new in self.faults.items()
                if new and old in text and f"Quote: {old}" in each
            }
            return fixes(**edits)
        if prompt.startswith("You are reviewing"):
            text = document_in(prompt)
            if self.praises and self.praises in text:
                return PRAISE
            return reply(*(about(old) for old in self.faults if old in text))
        return {"answers": [self._answer(each) for each in prompt.split("## Question ")[1:]]}

    def _answer(self, question):
        key = question.split()[0].rstrip(":")
        now = [new for old, new in self.faults.items() if f"Quote: {old}" in question]
        if not re.fullmatch(r"F\d+", key):
            return {"key": key, "answer": "no"}
        is_fixed = self.confirms and now and now[0]
        return {"key": key, "answer": "yes" if is_fixed else "unsure", "quote": is_fixed or ""}
