"""A person's word that a revision may go out."""

from reviewapp.core.errors import NeedsReason, Refused, Stale
from reviewapp.core.verdict import Decision
from reviewapp.core.wording import counted
from reviewapp.models import Action, Document, Member, Role, SignOff
from reviewapp.models.jobs import IN_HAND
from reviewapp.queries.controls import controls
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.report import report
from reviewapp.services import audit, four_eyes
from reviewapp.services.changing import changing, typed


def sign(
    document: Document, *, actor: Member, seen_version: int | None = None, override: str = ""
) -> SignOff:
    override = typed(override, "reason")
    with changing(document, actor, Role.APPROVER) as locked:
        now = desk(locked)
        verdict = now.verdict
        if now.sign_off:
            raise Refused(f"{now.sign_off.signer} has already signed this revision off.")
        four_eyes.check_signing(actor, now)
        if seen_version is not None and seen_version != locked.version:
            raise Stale("The document changed after you opened this page. Look again, then sign.")
        if any(each.state in IN_HAND for each in now.passes):
            raise Refused("A review is running. Wait for its findings, or cancel it.")
        if verdict.decision is not Decision.SHIP and not override:
            raise NeedsReason(
                f"The verdict is “{verdict.decision.label}”. To sign anyway, say why. "
                "The report shows it as an override."
            )
        if verdict.decision is Decision.SHIP:
            _check_nothing_is_uncounted(now)
        sign_off = SignOff.objects.create(
            document=locked,
            revision=now.revision,
            signer=actor,
            decision=verdict.decision,
            waved_through=list(verdict.in_the_way),
            override="" if verdict.decision is Decision.SHIP else override,
            report={},
        )
        sign_off.report = report(desk(locked))
        sign_off.save(update_fields=["report"])
        how = f", overriding “{verdict.decision.label}”" if sign_off.override else ""
        audit.record(
            Action.SIGNED_OFF,
            f"Signed off revision {now.revision.number}{how}",
            actor=actor,
            document=locked,
            covers=[sign_off],
            reason=sign_off.override,
        )
        return sign_off


def _check_nothing_is_uncounted(now: Desk) -> None:
    """The verdict knows only the ledger, and nobody should sign past a known problem unawares."""
    loose = sum(len(each.loose) for each in now.document.proposals.waiting())
    if waiting := loose + sum(len(each.waiting) for each in controls(now)):
        raise Refused(
            f"A control run or refine found {counted(waiting, 'problem')} that the verdict does "
            "not count yet. The Document page links to each. Decide there, then sign."
        )
