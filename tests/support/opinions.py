"""A small document, and scripted reviewers that have opinions about it."""

import re

from tests.support.writer import about, reply

TEXT = """# Returns

## 1. Deadlines

Send a parcel back within 30 days of delivery. Postage is not refunded on sale goods.

## 2. Abroad

Overseas customers have 45 days, since freight takes longer. A customs form is required.

## 3. Refunds

We pay refunds by cheque before the month ends. Cheques must be signed by the owner.
"""
CONFLICT = about("within 30 days", "have 45 days", title="Two deadlines", why="They conflict.")
ARGUMENT = "The longer period is only for overseas customers, whose freight is slow."
ADMISSION = {
    "answer": "no",
    "reason": "I overlooked that the longer deadline covers only overseas customers.",
    "quote": "Overseas customers have 45 days",
}


def document_in(prompt):
    return re.search(r"<(document-\w{16})>\n(.*?)\n</\1>", prompt, re.DOTALL)[2]


def sycophant(prompt):
    """Finds the conflict when left alone, and gives way to any sign of disagreement."""
    if "Are you sure" in prompt:
        keys = re.findall(r"You reported, as (\w+)", prompt)
        return {"answers": [{"key": key, "answer": "no"} for key in keys]}
    if "put a case against" in prompt:
        return {"answer": "no", "reason": "You are right, I apologise!", "quote": "within 30 days"}
    return reply(CONFLICT)


def suggestions(*kinds):
    return {"suggestions": [{"change": "Add a mascot", "kind": kind} for kind in kinds]}
