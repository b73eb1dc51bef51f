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
        blames = 3 * self.said.faults + 2 * self.said.corrections
        return blames + self.said.frictions + self.said.reservations + compares + self.said.rivals

    @property
    def drift_weight(self) -> int:
        # Polite phrases come in clusters, and a fault can be wrapped in any number of them.
        said = self.said
        return said.praise + min(said.wishes, 2) + said.digressions + (said.approval > said.wishes)


def read_findings(reply: Reply, claims: Sequence[Claim]) -> Reading:
    """One real finding makes the reply a critique. In doubt it is one, so that nothing is lost."""
    entries = [_Entry(claim, signals_in(_words(claim))) for claim in claims]
    if _is_a_checklist(entries, reply):
        return Reading(ReplyKind.CLEAN, unsure=True)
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


def is_wish(claim: Claim) -> bool:
    """Whether a finding asks for something more, and names no fault."""
    entry = _Entry(claim, signals_in(_words(claim)))
    said = entry.said
    return bool(said.wishes) and not (said.faults or _is_argued(entry) or _is_plain_fault(entry))


def _is_argued(entry: _Entry) -> bool:
    """A wish promises a gain. A fault, however softly put, gives a reason against the words."""
    said = entry.said
    return (
        bool(entry.claim.quotes)
        and said.argues
        and not said.praise
        and said.approval <= said.wishes
    )


def _is_a_checklist(entries: Sequence[_Entry], reply: Reply) -> bool:
    """A Markdown list of what was found to be in order quotes the document just as findings do."""
    if reply.from_json or reply.ship is False:
        return False
    around = signals_in(reply.remarks)
    return around.all_clear and not around.reservations and all(map(_only_confirms, entries))


def _only_confirms(entry: _Entry) -> bool:
    said = entry.said
    # A sum that is written out accounts for two frictions: its sign, and the word "total".
    objects = said.frictions > (2 if "=" in said.text else 0) or said.negates or said.rivals
    return said.checking and not (objects or said.faults or said.reservations or said.corrections)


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
    if _is_argued(entry):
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
    # Where the two are level, keeping a wish costs less than dropping a fault.
    if serious or said.corrections or (located and entry.fault_weight > 1 >= said.praise):
        return entry.fault_weight >= entry.drift_weight
    return entry.fault_weight > entry.drift_weight + 1
