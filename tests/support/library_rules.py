"""A short document with known faults, and reports of them."""

from tests.support.memory_ledger import claim

RULES = """# Tool library rules

## 1. Joining

Anyone who lives in the parish may join. From Friday 2 May 2026 a Keyholder will sign new members up.

## 2. Loans

You may keep a tool for 14 days. Bring it back clean, and tell us if it's blunt.

## 3. Charges

The late fee is £2 for each tool. Three late tools therefore cost £9 in all. We may charge a suitable amount for damage.

## 4. Reminders

A tool becomes overdue after 21 days. We send reminders by post. For the late fee, see section 3.
"""  # noqa: E501

_JOINING = "From Friday 2 May 2026 a Keyholder will sign new members up."
WEEKDAY = claim("Wrong weekday", "2 May 2026 is a Saturday, not a Friday.", _JOINING)
TERM = claim("Keyholder is undefined", "Readers are never told who a Keyholder is.", _JOINING)
SUM = claim(
    "The late fee example is miscalculated",
    "Three tools at £2 each is £6, not £9.",
    "Three late tools therefore cost £9 in all.",
)
LOAN = claim(
    "Loan periods conflict",
    "A tool may be kept for 14 days, but is overdue only after 21 days.",
    "You may keep a tool for 14 days.",
)
FINE = claim(
    "Damage charge is vague",
    "Members cannot tell what damage will cost them.",
    "We may charge a suitable amount for damage.",
)


def edited(old, new, text=RULES):
    assert old in text
    return text.replace(old, new)
