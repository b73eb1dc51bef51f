"""A decision that comes by name, from a program or a terminal."""

from collections.abc import Sequence

from reviewapp.core.errors import Refused
from reviewapp.core.rulings import Ruling
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Member
from reviewapp.services import decisions
from reviewapp.services.decisions import Decided, Target


def rule(
    targets: Sequence[Target],
    ruling: Ruling,
    *,
    actor: Member,
    reason: str = "",
    severity: Severity | None = None,
) -> Decided:
    if (severity is None) == (ruling is Ruling.RATE):
        raise Refused("Give a severity to rate a finding, and with no other decision.")
    if severity:
        return decisions.rate_all(targets, severity, actor=actor, reason=reason)
    if ruling is Ruling.CONFIRM:
        return decisions.confirm_fixes(targets, actor=actor, note=reason)
    if ruling is Ruling.REOPEN:
        return decisions.reopen_all(targets, actor=actor, note=reason)
    is_risk = ruling is Ruling.ACCEPT_RISK
    return decisions.let_all_stand(targets, actor=actor, reason=reason, is_risk=is_risk)
