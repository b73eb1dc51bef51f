"""Collects the parts of a reply as they are read."""

from dataclasses import dataclass, field

from reviewapp.core import limits
from reviewapp.core.claims import Claim
from reviewapp.core.errors import Refused
from reviewapp.core.replies.values import RequirementAnswer


@dataclass
class Draft:
    claims: list[Claim] = field(default_factory=list)
    verdicts: list[bool] = field(default_factory=list)
    requirements: list[RequirementAnswer] = field(default_factory=list)
    out_of_scope: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    listed: bool = False
    damaged: bool = False
    cut_off: bool = False

    def add(self, claim: Claim | None) -> None:
        """None stands for an entry that could not be read, which must not pass unnoticed."""
        self.listed = True
        if claim is None:
            self.damaged = True
        elif len(self.claims) == limits.REPLY_FINDINGS:
            raise Refused(
                f"This reply has more than {limits.REPLY_FINDINGS} findings, which is the limit. "
                "Raise the severity bar, or review the document in parts."
            )
        else:
            self.claims.append(claim)
