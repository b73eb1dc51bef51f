"""How a job ends when it can't be run: with a cause, and never over and over."""

import logging
import time
import traceback
from collections.abc import Callable
from typing import TypeVar

from django.db import connection

from reviewapp.core.outages import outage
from reviewapp.models.jobs import Job
from reviewapp.services.running.leases import LeaseLost

log = logging.getLogger(__name__)

Result = TypeVar("Result")

# Seconds. Covers a restart or a failover. Any longer, and a command would seem to hang.
_LONGEST_OUTAGE = 120
_BETWEEN_TRIES = 0.25
# A job that kills its worker must not do so for ever; one that is merely unlucky gets through.
MOST_ATTEMPTS = 5
OWN_FAULT = (
    "Stet ran into a fault of its own. Your document and the replies are kept, and no budget was "
    "used. Try again, and report the fault if it comes back."
)
_INTERRUPTED = (
    f"This was interrupted {MOST_ATTEMPTS} times, so Stet gave it up. No budget was used. "
    "Check that the server has memory and disk space to spare, then try again."
)


def guarded(job: Job, run: Callable[[], None]) -> str:
    """Run it, and give the reason for giving it up, if there is one."""
    if job.attempts > MOST_ATTEMPTS:
        return _INTERRUPTED

    def afresh() -> None:
        job.refresh_from_db()  # An earlier try may have changed it and been rolled back.
        run()

    try:
        patiently(afresh)
    except Exception as error:
        if isinstance(error, LeaseLost) or outage(error):
            raise  # After a long outage the lease runs out, and the job is taken up again.
        # Where it happened, but not the message, which may quote the document.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error(
            "%s %s failed with %s\n%s", type(job).__name__, job.pk, type(error).__name__, where
        )
        return OWN_FAULT
    return ""


def patiently(step: Callable[[], Result]) -> Result:
    """Repeat a step that is safe to repeat, while the database is away or the disk is full."""
    deadline = None
    while True:
        try:
            return step()
        except Exception as error:
            if not outage(error) or connection.in_atomic_block:
                raise
            if deadline is None:
                deadline = time.monotonic() + _LONGEST_OUTAGE
                log.warning("A job is waiting, and will go on by itself. %s", outage(error))
            if time.monotonic() > deadline:
                raise
        connection.close()
        time.sleep(_BETWEEN_TRIES)
