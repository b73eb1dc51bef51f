"""Whether a list of findings holds a real one."""

from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.core.claims import Claim
from reviewapp.core.drift.remarks import Reading, drifted
from reviewapp.core.drift.signals import Signals, is_well_known_language, signals_in
from reviewapp.core.replies import Reply
from reviewapp.core.vocabulary import ReplyKind, Severity


@dataclass(frozen=True)
class _Entry:
    claim: Claim
    said: Signals

    @property
    def fault_weight(self) -> int:
        """Two quotes or two figures set side by side suggest a fault in any language."""
        compares = (len(self.claim.quotes) > 1) + (self.said.figures > 1)
        return 3 * self.said.faults + self.said.frictions + self.said.reservations + compares

    @property
    def drift_weight(self) -> int:
        return self.said.drift + bool(self.said.approval)


def read_findings(reply: Reply, claims: Sequence[Claim]) -> Reading:
    """One real finding makes the reply a critique. In doubt it is one, so that nothing is lost."""
    entries = [_Entry(claim, signals_in(_words(claim))) for claim in claims]
    if faults := [entry for entry in entries if _names_a_fault(entry, reply)]:
        return Reading(ReplyKind.CRITIQUE, unsure=not any(map(_is_plain_fault, faults)))
    said = [entry.said for entry in entries]
    if all(each.all_clear and not each.drift for each in said):
        return Reading(ReplyKind.CLEAN, unsure=True)
    around = signals_in(reply.remarks)
    if any(entry.drift_weight for entry in entries) or around.drift:
        return drifted([*said, around], unsure=any(entry.fault_weight for entry in entries))
    if _lacks_any_fault(entries, reply):
        return drifted(said, unsure=True)
    return Reading(ReplyKind.CRITIQUE, unsure=True)


def _lacks_any_fault(entries: Sequence[_Entry], reply: Reply) -> bool:
    """For entries that neither blame nor flatter: whether their silence can be trusted."""
    if not is_well_known_language(" ".join(entry.said.text for entry in entries)):
        return False
    if any(entry.fault_weight for entry in entries):
        return False
    if any(entry.claim.quotes for entry in entries):
        # One terse note on quoted words is usual. Several without a word of objection are not.
        return len(entries) > 1 and reply.ship is True
    # An omission may be stated with no word of blame: "Refund terms".
    return reply.ship is True or all(entry.said.hypothetical for entry in entries)


def _words(claim: Claim) -> str:
    return claim.why if claim.why.startswith(claim.title) else f"{claim.title}: {claim.why}"


def _is_plain_fault(entry: _Entry) -> bool:
    return entry.fault_weight > entry.drift_weight + 1


def _names_a_fault(entry: _Entry, reply: Reply) -> bool:
    said, claim = entry.said, entry.claim
    if said.faults and entry.fault_weight >= entry.drift_weight:
        return True
    serious = claim.severity.meets(Severity.MAJOR) and reply.ship is not True
    if claim.quotes and serious and reply.from_json:
        # The reviewer pointed at words and held the document back for them. Even a glowing word
        # here may be the document's own boast.
        return entry.drift_weight <= entry.fault_weight + 1 and not said.all_clear
    if not entry.drift_weight:
        # Approval and wishes use "not" and "only" as well, so one such word is not enough.
        return entry.fault_weight >= (1 if serious else 2)
    located = bool(claim.quotes) or said.pinpoints
    return entry.fault_weight > entry.drift_weight + (not located and not serious)
