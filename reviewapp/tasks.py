"""Getting queued passes to a worker: Celery's if REDIS_URL is set, or else a thread of our own.

A message is only a nudge. The pass's row is the truth, and the sweeper repeats a lost nudge.
"""

import logging
import threading
import time
from collections.abc import Callable
from functools import cache, partial
from queue import SimpleQueue
from uuid import UUID

from celery import Celery, Task
from django.conf import settings
from django.db import connection, transaction
from kombu.exceptions import OperationalError as BrokerAway

from reviewapp.services.errands import runner as errands
from reviewapp.services.running import leases, runner

log = logging.getLogger(__name__)

# Passes at once in one process. They mostly wait for a model, so this is not tied to the cores.
WORKER_THREADS = 4

celery = Celery("stet", broker=settings.REDIS_URL or None)
celery.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"max_retries": 0, "socket_connect_timeout": 2},
)


@celery.task(name="stet.work")
def work(document_id: str) -> None:
    try:
        runner.work(UUID(document_id))
    finally:
        connection.close()


@celery.task(name="stet.errand")
def run_errand(errand_id: str) -> None:
    try:
        errands.work(int(errand_id))
    finally:
        connection.close()


def enqueue(document_id: UUID) -> None:
    """Have the document's queued passes run, once the present transaction is committed."""
    transaction.on_commit(lambda: _nudge(work, document_id))


def enqueue_errand(errand_id: int) -> None:
    transaction.on_commit(lambda: _nudge(run_errand, errand_id))


def start_sweeper() -> None:
    threading.Thread(target=_sweep, name="sweeper", daemon=True).start()


def _nudge(task: "Task[[str], None]", key: UUID | int) -> None:
    if not settings.REDIS_URL:
        with _starting:
            _own_queue().put(partial(task.run, str(key)))
        return
    try:
        task.delay(str(key))
    except BrokerAway:
        log.warning("Redis can't be reached. The pass is saved, and starts when Redis is back.")


_starting = threading.Lock()


@cache
def _own_queue() -> SimpleQueue[Callable[[], None]]:
    queue: SimpleQueue[Callable[[], None]] = SimpleQueue()
    for _ in range(WORKER_THREADS):
        threading.Thread(target=_serve, args=(queue,), name="worker", daemon=True).start()
    return queue


def _serve(queue: SimpleQueue[Callable[[], None]]) -> None:
    while True:
        try:
            queue.get()()
        except Exception as error:
            log.error("A pass was interrupted by %s. It will resume.", type(error).__name__)


def _sweep() -> None:
    while True:
        try:
            for document_id in leases.neglected():
                _nudge(work, document_id)
            for errand_id in leases.neglected_errands():
                _nudge(run_errand, errand_id)
        except Exception as error:
            log.warning("Could not look for interrupted passes: %s", type(error).__name__)
        finally:
            connection.close()
        time.sleep(settings.STET_LEASE_SECONDS / 6)
