"""How a job ends when it can't be run: with a cause, and never over and over."""

import logging
import traceback
from collections.abc import Callable

from django.db import InterfaceError, OperationalError

from reviewapp.models.jobs import Job
from reviewapp.services.running.leases import LeaseLost

log = logging.getLogger(__name__)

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
    try:
        run()
    except (LeaseLost, OperationalError, InterfaceError):
        raise  # With the database away, the lease runs out and the job is taken up again.
    except Exception as error:
        # Where it happened, but not the message, which may quote the document.
        where = "".join(traceback.format_tb(error.__traceback__))
        log.error(
            "%s %s failed with %s\n%s", type(job).__name__, job.pk, type(error).__name__, where
        )
        return OWN_FAULT
    return ""
