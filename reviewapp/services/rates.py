"""How often one person may upload and ask for model work, on a server that others share.

What they made in the last hour is counted in the database, so every process agrees.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.core.errors import Refused
from reviewapp.models import Errand, Member, Pass, Revision, Team

_WINDOW = timedelta(hours=1)


class TooOften(Refused):
    """The same request goes through later."""


_waits: ContextVar[list[int] | None] = ContextVar("waits", default=None)


@contextmanager
def limited() -> Iterator[list[int]]:
    """Limits hold only in here, so never for a command. Collects each refusal's wait in seconds."""
    waits: list[int] = []
    outside = _waits.set(waits)
    try:
        yield waits
    finally:
        _waits.reset(outside)


def allow_upload(actor: Member) -> None:
    """Call it inside `changing`, before the row is made."""
    uploads = Revision.objects.filter(author=actor, how=Revision.How.UPLOAD)
    _allow(actor, "uploads", "STET_UPLOADS_PER_HOUR", uploads)


def allow_job(actor: Member) -> None:
    """The same, for a pass or an errand."""
    jobs = Pass.objects.filter(requested_by=actor), Errand.objects.filter(requested_by=actor)
    _allow(actor, "reviews and other work for models", "STET_PASSES_PER_HOUR", *jobs)


def _allow(actor: Member, what: str, setting: str, *made: QuerySet[Any]) -> None:
    most, waits = getattr(settings, setting), _waits.get()
    if waits is None or not settings.STET_URL or not most:
        return
    # Held until the row is committed, so that requests sent together are counted one by one.
    Team.objects.select_for_update(no_key=True).get(pk=actor.team_id)
    since = timezone.now() - _WINDOW
    recent = (rows.filter(created__gt=since).values_list("created", flat=True) for rows in made)
    times = sorted(time for each in recent for time in each)
    if len(times) < most:
        return
    waits.append(math.ceil((times[-most] - since).total_seconds()))
    minutes = math.ceil(waits[-1] / 60)
    raise TooOften(
        f"You have reached this server's limit on {what}: {most:,} an hour. Try again in "
        f"{minutes} minute{'s' * (minutes > 1)}, or ask whoever runs Stet to raise {setting}."
    )
