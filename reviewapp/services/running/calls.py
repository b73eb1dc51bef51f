"""Model calls, each saved as it returns, so that a rerun pays for nothing twice."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar, cast
from uuid import UUID
from weakref import WeakValueDictionary

from django.db import connection

from reviewapp.core.hashing import sha256
from reviewapp.core.outages import outage
from reviewapp.llm import client, turns
from reviewapp.llm.values import Prompt
from reviewapp.models import Call, Look, Purpose
from reviewapp.services import reviewers, spending
from reviewapp.services.running.faults import patiently
from reviewapp.services.running.leases import Lease

Item = TypeVar("Item")
Result = TypeVar("Result")

_under_way: "WeakValueDictionary[tuple[int, str], threading.Lock]" = WeakValueDictionary()
_guard = threading.Lock()


def ask(lease: Lease, look: Look, purpose: Purpose, prompt: Prompt, *, progress: str = "") -> Call:
    """Within the provider's limit and the document's spending cap, unless the pass is cancelled."""
    with _alone_in_asking(lease, look, prompt):
        if call := saved(look, prompt):
            return call
        with paying(lease, look, look.review_pass.document_id, prompt, progress) as exchange:
            defaults = {"review_pass_id": look.review_pass_id, "purpose": purpose, **exchange}
            key = {"prompt_hash": sha256(prompt.as_text())}
            return patiently(lambda: look.calls.get_or_create(**key, defaults=defaults))[0]


@contextmanager
def paying(
    lease: Lease, look: Look, document_id: UUID, prompt: Prompt, progress: str = ""
) -> Iterator[dict[str, Any]]:
    """Make the call, and give an `Exchange`'s fields to be saved before the next call's turn.

    Save them even if the lease was lost meanwhile: the reply is paid for, and can be used later.
    """
    endpoint = reviewers.endpoint(look)
    with turns.turn(endpoint, waiting=lease.renew):
        lease.renew(**{"progress": progress} if progress else {})
        reviewers.require_cleared(document_id, look)
        spending.check(document_id, look)
        completion = client.complete(
            endpoint, prompt, waiting=lambda why: lease.say(f"{progress} {why}".strip())
        )
        yield {
            "prompt": prompt.as_text(),
            "reply": completion.text,
            "cut_off": completion.cut_off,
            "prompt_tokens": completion.prompt_tokens,
            "completion_tokens": completion.completion_tokens,
            "cost": completion.cost,
        }


@contextmanager
def _alone_in_asking(lease: Lease, look: Look, prompt: Prompt) -> Iterator[None]:
    """A pass that was cancelled and at once resumed may still have this very call under way."""
    while look.follows:
        look = look.follows
    with _guard:
        lock = _under_way.setdefault((look.pk, sha256(prompt.as_text())), threading.Lock())
    while not lock.acquire(timeout=1):
        lease.renew()
    try:
        yield
    finally:
        lock.release()


def paid_for(look: Look, prompt: Prompt) -> Call | None:
    """This look's reply to the prompt, or that of a look which it resumes."""
    prompt_hash, earlier = sha256(prompt.as_text()), cast(Look | None, look)
    while earlier:
        if call := earlier.calls.filter(prompt_hash=prompt_hash).first():
            return call
        earlier = earlier.follows
    return None


def saved(look: Look, prompt: Prompt) -> Call | None:
    call = paid_for(look, prompt)
    if call is None or call.look_id == look.pk:
        return call
    Call.objects.bulk_create([call.reused_by(look)], ignore_conflicts=True)
    return look.calls.get(prompt_hash=call.prompt_hash)


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], *, most: int | None = None
) -> list[Result]:
    """On daemon threads, unlike an executor's, so that a slow model never holds up Ctrl-C.

    Items are begun in order, `most` at a time.
    """
    todo = list(items)
    threads = min(len(todo), most or len(todo))
    if threads <= 1:
        return [work(item) for item in todo]
    futures: list[Future[Result]] = [Future() for _ in todo]
    waiting = deque(zip(todo, futures, strict=True))

    def run() -> None:
        with suppress(IndexError):
            while True:
                item, future = waiting.popleft()
                try:
                    future.set_result(work(item))
                except Exception as error:
                    future.set_exception(error)
        connection.close()

    runners = [threading.Thread(target=run, daemon=True) for _ in range(threads)]
    for each in runners:
        each.start()
    try:
        return [future.result() for future in futures]
    except Exception as error:
        if outage(error):  # The job is about to be run again, and must find these replies saved.
            waiting.clear()
            for each in runners:
                each.join()
        raise
    finally:
        waiting.clear()  # After a fault, nothing more is begun.
