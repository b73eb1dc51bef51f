"""Model calls, each saved as it returns, so that a rerun pays for nothing twice."""

import threading
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from typing import TypeVar

from django.db import connection

from reviewapp.core.hashing import sha256
from reviewapp.llm import client
from reviewapp.llm.values import Prompt
from reviewapp.models import Call, Look, Purpose
from reviewapp.services import reviewers
from reviewapp.services.running.leases import Lease

Item = TypeVar("Item")
Result = TypeVar("Result")


def ask(lease: Lease, look: Look, purpose: Purpose, prompt: Prompt) -> Call:
    text = prompt.as_text()
    if saved := look.calls.filter(prompt_hash=sha256(text)).first():
        return saved
    lease.renew()
    completion = client.complete(reviewers.endpoint(look), prompt, waiting=lease.say)
    # Saved even if the lease was lost meanwhile: it is paid for, and the next worker can use it.
    call, _ = look.calls.get_or_create(
        prompt_hash=sha256(text),
        defaults={
            "review_pass_id": look.review_pass_id,
            "purpose": purpose,
            "prompt": text,
            "reply": completion.text,
            "cut_off": completion.cut_off,
            "prompt_tokens": completion.prompt_tokens,
            "completion_tokens": completion.completion_tokens,
            "cost": completion.cost,
        },
    )
    return call


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """On daemon threads, unlike an executor's, so that a slow model never holds up Ctrl-C."""
    todo = list(items)
    if len(todo) <= 1:
        return [work(item) for item in todo]

    def run(item: Item, future: Future[Result]) -> None:
        try:
            future.set_result(work(item))
        except Exception as error:
            future.set_exception(error)
        finally:
            connection.close()

    futures: list[Future[Result]] = [Future() for _ in todo]
    for item, future in zip(todo, futures, strict=True):
        threading.Thread(target=run, args=(item, future), daemon=True).start()
    return [future.result() for future in futures]
