"""What a person decides about a finding."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from reviewapp.core.checks import run_checks
from reviewapp.core.errors import NeedsReason, Refused, Stale
from reviewapp.core.ledger import Event, Happened
from reviewapp.core.vocabulary import Severity, Source, Status
from reviewapp.models import Action, Document, FindingEvent, Member, Revision
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry
from reviewapp.services import audit
from reviewapp.services.changing import changing, typed

NOT_A_PROBLEM = "Not a problem"
ACCEPTED_RISK = "Accepted risk"


@dataclass(frozen=True)
class Target:
    """A finding, and its `stamp` when the person saw it. Without one, nothing is stale."""

    document: Document
    number: int
    seen: str = ""


def stamp(entry: Entry, revision: Revision) -> str:
    return f"{revision.number}:{entry.status}:{entry.severity}"


def confirm_fix(target: Target, *, actor: Member, note: str = "") -> None:
    with deciding(target, actor) as (entry, now):
        if entry.status is Status.RESOLVED:
            return
        _check_can_be_fixed(entry, now)
        event = Event(Happened.FIXED, Source.PERSON, now.revision.number, note=typed(note, "note"))
        record(event, entry, now, actor, f"Confirmed the fix of {entry.id}")


def let_stand(target: Target, *, actor: Member, reason: str, is_risk: bool = False) -> None:
    reason = typed(reason, "reason")
    with deciding(target, actor) as (entry, now):
        if not reason:
            raise NeedsReason("Say why this can stand. The reason appears in the report.")
        note = f"{ACCEPTED_RISK if is_risk else NOT_A_PROBLEM}: {reason}"
        event = Event(Happened.LET_STAND, Source.PERSON, now.revision.number, note=note)
        record(event, entry, now, actor, f"Let {entry.id} ({entry.severity}) stand")


def reopen(target: Target, *, actor: Member, note: str = "") -> None:
    """It is not fixed after all, or should not have been let stand."""
    with deciding(target, actor) as (entry, now):
        if not entry.status.is_open:
            at = now.revision.number
            event = Event(Happened.REOPENED, Source.PERSON, at, note=typed(note, "note"))
            record(event, entry, now, actor, f"Marked {entry.id} as open")


def rate(target: Target, severity: Severity, *, actor: Member, reason: str = "") -> None:
    reason = typed(reason, "reason")
    with deciding(target, actor) as (entry, now):
        if severity is entry.severity:
            return
        bar = now.terms.bar
        if entry.severity.meets(bar) and not severity.meets(bar) and not reason:
            raise NeedsReason("That takes it below the bar. Say why: the report shows it.")
        at = now.revision.number
        event = Event(Happened.RATED, Source.PERSON, at, note=reason, severity=severity)
        record(event, entry, now, actor, f"Re-rated {entry.id} from {entry.severity} to {severity}")


@contextmanager
def deciding(target: Target, actor: Member) -> Iterator[tuple[Entry, Desk]]:
    with changing(target.document, actor) as locked:
        now = desk(locked)
        entry = now.entry(target.number)
        if target.seen and target.seen != stamp(entry, now.revision):
            raise Stale(
                f"{entry.id} has changed since you opened this page. In revision "
                f"{now.revision.number} it is {entry.severity}, “{entry.status.label}”. "
                "Look at it again, then decide."
            )
        yield entry, now


def record(event: Event, entry: Entry, now: Desk, actor: Member, summary: str) -> None:
    write([FindingEvent.of(event, entry.pk)], now, actor, summary, reason=event.note)


def write(rows: list[FindingEvent], now: Desk, actor: Member, summary: str, **detail: str) -> None:
    """Add one decision's events to the ledger, and to the audit trail."""
    act = secrets.token_hex(16)
    for row in rows:
        row.actor, row.act = actor, act
    FindingEvent.objects.bulk_create(rows)
    action, document = Action.FINDING_DECIDED, now.document
    audit.record(action, summary, actor=actor, document=document, covers=rows, **detail)


def _check_can_be_fixed(entry: Entry, now: Desk) -> None:
    # Stet may have missed the edit that fixed it, so any change since a report will do.
    if any(now.revisions[n - 1].text_hash == now.revision.text_hash for n in entry.reported_in):
        raise Refused(
            f"The text has not changed since {entry.id} was found in it. Add the revision "
            "that fixes it, or let it stand if it is not a problem."
        )
    keys = {(each.check_name, each.check_key) for each in entry.sightings if each.check_name}
    failing = run_checks(now.revision.text, constraints=now.terms.constraints) if keys else ()
    if any((each.check, each.key) in keys for each in failing):
        raise Refused(f"The check behind {entry.id} still fails. Fix it, or let it stand.")
