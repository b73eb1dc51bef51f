"""What was read from a reviewer's reply."""

from dataclasses import dataclass

from reviewapp.core.claims import Claim


@dataclass(frozen=True)
class RequirementAnswer:
    """The reviewer's answer on one requirement of the brief. `met` is None if it gave none."""

    requirement: str
    met: bool | None
    quote: str


@dataclass(frozen=True)
class Reply:
    """A fresh look's reply. Reading it passes no judgement on it: that is the drift guard's job."""

    claims: tuple[Claim, ...] = ()
    ship: bool | None = None
    # It held a list of findings, perhaps an empty one, and every whole entry could be read.
    readable: bool = False
    cut_off: bool = False
    requirements: tuple[RequirementAnswer, ...] = ()
    out_of_scope: str = ""
    # The reviewer's words outside the findings: a preamble, a summary, or all of a free-text reply.
    remarks: str = ""
    # False if the claims were picked out of a Markdown list or table, which is partly guesswork.
    from_json: bool = False
