"""A limit on tries at one account, which holds across processes."""

from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from reviewapp.core.errors import Refused
from reviewapp.models import Attempt

# Room for honest slips, and under a thousand guesses a day. A longer wait would let a stranger
# keep someone out for longer.
MOST_TRIES, MINUTES = 8, 15


def count(what: str, who: str, most: int = MOST_TRIES) -> None:
    """Call it outside any transaction: a try is stored before it is counted, so none slip by."""
    Attempt.objects.filter(created__lt=timezone.now() - timedelta(minutes=MINUTES)).delete()
    attempt = Attempt.objects.create(key=_key(what, who))
    if Attempt.objects.filter(key=attempt.key).count() > most:
        attempt.delete()
        raise Refused(f"There have been too many tries. Wait {MINUTES} minutes, then try again.")


def forget(what: str, who: str) -> None:
    Attempt.objects.filter(key=_key(what, who)).delete()


def _key(what: str, who: str) -> str:
    # People type passwords into the address box by mistake.
    return salted_hmac(what, who, algorithm="sha256").hexdigest()
