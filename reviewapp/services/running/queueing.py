"""Which job a worker takes next: one from whoever has the fewest running, and then the oldest."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from reviewapp.models import Errand, Pass, PassState
from reviewapp.models.jobs import IN_HAND
from reviewapp.services.running import leases
from reviewapp.services.running.leases import Lease


@dataclass(frozen=True)
class Candidate:
    table: type[Pass | Errand]
    job_id: int
    document: UUID
    team: int
    member: int
    state: str
    lease_ends: datetime | None
    created: datetime


def offer(table: type[Pass | Errand], **which: object) -> None:
    """For one lease a new job is left to its maker, who may be a command with keys of its own."""
    table.objects.filter(state=PassState.QUEUED, **which).update(lease_ends=None)


def ready(*, idle_teams_only: bool = False) -> list[Candidate]:
    """The jobs that could start now, in the order that is fair."""
    now, free = timezone.now(), []
    teams, members = Counter[int](), Counter[int]()
    # A document's passes apply in order, so only its first counts.
    firsts = {job.document: job for job in reversed(_in_hand(Pass))}
    for job in (*firsts.values(), *_in_hand(Errand)):
        if job.lease_ends is None or job.lease_ends < now:
            free.append(job)
        elif job.state == PassState.RUNNING:
            teams[job.team] += 1
            members[job.member] += 1
    wanted = (job for job in free if not (idle_teams_only and teams[job.team]))
    return sorted(wanted, key=lambda job: (teams[job.team], members[job.member], job.created))


def claim_next(*, idle_teams_only: bool = False) -> Lease | None:
    # Looked at afresh after a lost race, since the winner has changed whose turn it is.
    while jobs := ready(idle_teams_only=idle_teams_only):
        if lease := leases.take(jobs[0].table, jobs[0].job_id):
            return lease
    return None


def _in_hand(table: type[Pass | Errand]) -> list[Candidate]:
    fields = ("id", "document", "document__team", "requested_by", "state", "lease_ends", "created")
    rows = table.objects.filter(state__in=IN_HAND).order_by("number").values_list(*fields)
    return [Candidate(table, *row) for row in rows]
