"""When to ask again. litellm's own retries ignore Retry-After and repeat a wrong key."""

import math
from collections.abc import Callable
from time import sleep

from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential_jitter

from reviewapp.core.wording import counted
from reviewapp.llm.failures import Cause, Failure

# Attempts in all, and what the writer is told meanwhile. More would ride out longer trouble, and
# take longer to report a server that is simply off. A time-out is not repeated: the provider may
# have charged for it, and the next would take as long.
_PASSING = {
    Cause.RATE_LIMIT: (6, "The provider asked Stet to slow down."),
    Cause.SERVER_ERROR: (4, "The model's server is busy or had a fault."),
    Cause.UNREACHABLE: (3, "The model's server could not be reached."),
}
# Seconds. Covers a limit per minute; for longer, a failed pass is kinder than a held worker.
_LONGEST_WAIT = 120
_back_off = wait_exponential_jitter(max=30, jitter=0.5)


def retrying(waiting: Callable[[str], None] | None) -> Retrying:
    def announce(state: RetryCallState) -> None:
        if waiting:
            _, reason = _PASSING[_failure(state).cause]
            seconds = max(1, math.floor(state.upcoming_sleep))
            waiting(f"{reason} Trying again in {counted(seconds, 'second')}.")

    return Retrying(
        retry=retry_if_exception_type(Failure),
        stop=_is_hopeless,
        wait=_wait,
        before_sleep=announce,
        sleep=sleep,
        reraise=True,
    )


def _failure(state: RetryCallState) -> Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, Failure)
    return failure


def _is_hopeless(state: RetryCallState) -> bool:
    attempts, _ = _PASSING.get(_failure(state).cause, (1, ""))
    return state.attempt_number >= attempts or state.upcoming_sleep > _LONGEST_WAIT


def _wait(state: RetryCallState) -> float:
    told = _failure(state).retry_after
    return _back_off(state) if told is None else told
