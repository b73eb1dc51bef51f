"""The claim that lets one worker at a time run an errand, or a document's next pass."""

import logging
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import Error, connection
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from reviewapp.models import Errand, Pass, PassState
from reviewapp.models.jobs import IN_HAND

log = logging.getLogger(__name__)


class LeaseLost(Exception):
    """The pass was cancelled, or another worker has taken it over."""


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.STET_LEASE_SECONDS)


@dataclass(frozen=True)
class Lease:
    table: type[Pass | Errand]
    job_id: int
    token: str

    @property
    def held(self) -> QuerySet[Any]:
        return self.table.objects.filter(pk=self.job_id, lease=self.token, state=PassState.RUNNING)

    def renew(self, **changes: Any) -> None:
        if not self.held.update(lease_ends=lease_end(), **changes):
            raise LeaseLost

    def say(self, progress: str) -> None:
        self.renew(progress=progress)

    @contextmanager
    def kept_alive(self) -> Iterator[None]:
        done = threading.Event()
        threading.Thread(target=self._beat, args=(done,), daemon=True).start()
        try:
            yield
        finally:
            done.set()

    def _beat(self, done: threading.Event) -> None:
        while not done.wait(settings.STET_LEASE_SECONDS / 3):
            try:
                self.renew()
            except LeaseLost:
                return
            except Error as error:
                log.warning("Could not renew a lease: %s", type(error).__name__)
            finally:
                connection.close()


def claim(document_id: UUID, through: int | None = None) -> Lease | None:
    """Take the document's next pass, unless a live worker has it or it comes after `through`."""
    first = Pass.objects.filter(document=document_id, state__in=IN_HAND).only("number").first()
    if first is None or (through is not None and first.number > through):
        return None
    return take(Pass, first.pk)


def take(table: type[Pass | Errand], job_id: int) -> Lease | None:
    lease = Lease(table, job_id, secrets.token_hex(16))
    free = Q(state=PassState.QUEUED) | Q(state=PassState.RUNNING, lease_ends__lt=timezone.now())
    taken = table.objects.filter(free, pk=job_id).update(
        state=PassState.RUNNING,
        lease=lease.token,
        lease_ends=lease_end(),
        attempts=F("attempts") + 1,
    )
    return lease if taken else None
