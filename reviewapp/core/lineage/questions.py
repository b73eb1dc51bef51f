"""Narrow questions for a model about what the text alone leaves unclear.

A question's key is the same whenever the same step is traced, so a saved answer can be matched
to it. Keys are short, because a model has to copy them.
"""

from dataclasses import dataclass
from enum import StrEnum

from reviewapp.core.claims import Claim


@dataclass(frozen=True)
class Change:
    """One edit, in whole sentences. An insertion has no `before` and a deletion no `after`."""

    before: str
    after: str


@dataclass(frozen=True)
class IsItFixed:
    """Yes means fixed, and must come with a quote of text that really changed."""

    key: str
    finding: int
    claim: Claim
    before: tuple[str, ...]  # Its passages when it was last known to be true.
    after: tuple[str, ...]  # The same passages now. Those that are gone are left out.
    changes: tuple[Change, ...]  # The edits that may bear on it.


@dataclass(frozen=True)
class IsItTheSame:
    """Yes means that the sighting repeats the earlier finding."""

    key: str
    sighting: int  # Its place among the step's sightings.
    claim: Claim
    finding: int
    earlier: Claim


@dataclass(frozen=True)
class WasItTrueBefore:
    """Yes means that the problem was already there in the revision reviewed before."""

    key: str
    sighting: int
    claim: Claim
    before: tuple[str, ...]  # What the earlier revision had in place of its passages.
    changes: tuple[Change, ...]


Question = IsItFixed | IsItTheSame | WasItTrueBefore


class Choice(StrEnum):
    YES = "yes"
    NO = "no"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Answer:
    choice: Choice
    quote: str = ""
    note: str = ""
