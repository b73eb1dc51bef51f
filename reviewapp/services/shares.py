"""Read-only links to a signed report, for people who have no account."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from reviewapp.core.errors import Refused
from reviewapp.core.hashing import sha256
from reviewapp.models import Action, AuditEvent, Document, Member, Role, Share
from reviewapp.services import access, audit, reports
from reviewapp.services.changing import typed

DEFAULT_DAYS = 30
MOST_DAYS = 365  # Long enough for a yearly audit; a link forgotten in a mailbox still ends.
_TOKEN_BYTES = 32  # Too many to guess, so a fast hash is enough and no throttle is needed.


def make(
    document: Document, *, actor: Member, days: int = DEFAULT_DAYS, label: str = ""
) -> tuple[Share, str]:
    """Gives the token too, which can never be had again."""
    access.require(actor, Role.APPROVER, document)
    label = typed(label, "note", 100)
    if not 1 <= days <= MOST_DAYS:
        raise Refused(f"A link lasts from 1 to {MOST_DAYS} days. Choose a number between them.")
    token = secrets.token_urlsafe(_TOKEN_BYTES)
    # Not through `changing`: sharing must not make anyone's open page stale.
    with transaction.atomic():
        locked = Document.objects.select_for_update(no_key=True).get(pk=document.pk)
        if locked.is_confidential and not actor.may(Role.ADMIN):
            raise Refused("This document is confidential, so only an admin can share its report.")
        signed = locked.sign_offs.filter(lapsed=None).defer("report").last()
        if signed is None or locked.withdrawn:
            raise Refused("Only a signed report can be shared. Sign it off first.")
        share = Share.objects.create(
            sign_off=signed,
            token_hash=sha256(token),
            label=label,
            made_by=actor,
            expires=timezone.now() + timedelta(days=days),
        )
        summary = f"Shared the signed report by link {share.pk}, until {share.expires:%Y-%m-%d}"
        audit.record(
            Action.SHARED, summary, actor=actor, document=locked, share=share.pk, reason=label
        )
    return share, token


def revoke(share: Share, *, actor: Member) -> None:
    document = share.sign_off.document
    access.require(actor, Role.APPROVER, document)
    with transaction.atomic():
        if Share.objects.filter(pk=share.pk, revoked=None).update(revoked=timezone.now()):
            summary = f"Revoked link {share.pk} to the signed report"
            audit.record(
                Action.SHARE_REVOKED, summary, actor=actor, document=document, share=share.pk
            )


def working() -> QuerySet[Share]:
    """Any purge ends a document's links, since a report may quote the revision that went."""
    purges = AuditEvent.objects.filter(
        document=OuterRef("sign_off__document"),
        action=Action.PURGED,
        created__gte=OuterRef("created"),
    )
    return Share.objects.filter(
        ~Exists(purges),
        revoked=None,
        expires__gt=timezone.now(),
        sign_off__document__withdrawn=None,
        sign_off__revision__is_withdrawn=False,
    )


def opened_by(token: str) -> Share | None:
    return working().select_related("sign_off").filter(token_hash=sha256(token)).first()


def export(share: Share, form: str) -> reports.Exported:
    exported = reports.as_file(reports.frozen(share.sign_off, form), form)
    document = share.sign_off.document
    summary = f"The signed report was downloaded as {form} through link {share.pk}"
    with transaction.atomic():
        # Once for each link and format, so that a stranger can't fill the trail.
        if not document.audit_events.filter(summary=summary).exists():
            detail = {"format": form, "share": share.pk, "sha256": sha256(exported.content)}
            audit.record(
                Action.REPORT_EXPORTED, summary, actor=None, document=document, covers=(), **detail
            )
    return exported
