"""The frame around every write to a document."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from reviewapp.core.errors import Refused
from reviewapp.core.storable import storable
from reviewapp.core.verdict import Decision
from reviewapp.models import Action, Document, Member, Role, SignOff
from reviewapp.queries.desk import Desk, desk
from reviewapp.services import access, audit, four_eyes

# Characters. Room for a paragraph or two; a reason is read on the report's first page.
LONGEST_REASON = 2000


@contextmanager
def changing(
    document: Document, actor: Member | None, role: Role = Role.EDITOR
) -> Iterator[Document]:
    """Authorise, and give the document fresh and locked. With no actor, Stet itself is acting.

    The document is locked before its team, which the audit trail locks, so writers never deadlock.
    """
    if actor:
        access.require(actor, role, document)
    with transaction.atomic():
        rows = Document.objects.select_for_update(no_key=True, of=["self"])
        locked = rows.select_related("team").get(pk=document.pk)
        if actor and locked.withdrawn:
            raise Refused("This document was withdrawn. Start a new one from the first page.")
        was = {field.attname: getattr(locked, field.attname) for field in Document._meta.fields}
        with four_eyes.watching(actor, locked):
            yield locked
        locked.version += 1
        # Only what was set here, so as not to write over what a nested change has saved.
        changed = [name for name, value in was.items() if getattr(locked, name) != value]
        locked.save(update_fields={*changed, "changed"})
        _lapse_sign_off(locked)


def typed(text: str, what: str, longest: int = LONGEST_REASON) -> str:
    """What a person typed, fit to store. Browsers send line ends as CRLF."""
    text = storable(text).replace("\r\n", "\n").strip()
    if len(text) > longest:
        raise Refused(f"The {what} is longer than {longest:,} characters. Shorten it.")
    return text


def _lapse_sign_off(document: Document) -> None:
    for sign_off in document.sign_offs.filter(lapsed=None):
        if cause := _lapse_cause(sign_off, desk(document)):
            sign_off.lapsed, sign_off.lapse_cause = timezone.now(), cause
            sign_off.save(update_fields=["lapsed", "lapse_cause"])
            summary = f"The sign-off lapsed: {cause}"
            audit.record(
                Action.SIGN_OFF_LAPSED, summary, actor=None, document=document, sign_off=sign_off.pk
            )


def _lapse_cause(sign_off: SignOff, now: Desk) -> str:
    if not sign_off.report:
        return "its report quoted text that was purged."
    if now.revision.pk != sign_off.revision_id:
        return f"revision {now.revision.number} was added."
    if now.verdict.decision.is_worse_than(Decision(sign_off.decision)):
        return f"the verdict became “{now.verdict.decision.label}”."
    if set(now.verdict.in_the_way) - set(sign_off.waved_through):
        return "a finding that the signer did not see is in the way."
    return ""
