"""An errand from its claim to its end."""

import time
from contextlib import suppress
from importlib import import_module
from types import ModuleType
from typing import Any

from django.utils import timezone

from reviewapp.core.errors import Refused
from reviewapp.llm.values import ModelFailed
from reviewapp.models import Action, Errand, ErrandKind, PassState
from reviewapp.models.jobs import IN_HAND
from reviewapp.services import audit
from reviewapp.services.changing import changing
from reviewapp.services.errands.session import AwaitingPaste, Session
from reviewapp.services.running import leases
from reviewapp.services.running.faults import guarded
from reviewapp.services.running.leases import Lease, LeaseLost


def work(errand_id: int) -> None:
    if lease := leases.take(Errand, errand_id):
        run(lease)


def run(lease: Lease) -> None:
    errand = Errand.objects.select_related("document", "revision").get(pk=lease.job_id)
    with lease.kept_alive(), suppress(LeaseLost):
        if error := guarded(errand, lambda: _run(lease, errand)):
            _end(lease, errand, error=error)


def finish(errand: Errand) -> Errand:
    """Run it here and now, or wait for whoever is, until it ends or needs a pasted reply."""
    while True:
        work(errand.pk)
        current = Errand.objects.get(pk=errand.pk)
        if current.state not in IN_HAND:
            return current
        time.sleep(0.1)


def _kind(errand: Errand) -> ModuleType:
    return import_module(f"{__package__}.{ErrandKind(errand.kind)}")


def _run(lease: Lease, errand: Errand) -> None:
    try:
        _end(lease, errand, result=_kind(errand).run(Session(errand, lease)))
    except AwaitingPaste as waiting:
        lease.renew(state=PassState.WAITING, awaited=waiting.awaited, progress="")
    except (ModelFailed, Refused) as failure:
        _end(lease, errand, error=str(failure))


def _end(
    lease: Lease, errand: Errand, *, result: dict[str, Any] | None = None, error: str = ""
) -> None:
    with changing(errand.document, None) as locked:
        lease.renew()
        errand.state = PassState.FAILED if error else PassState.DONE
        errand.result, errand.error, errand.finished = result or {}, error, timezone.now()
        errand.lease = errand.progress = ""
        errand.save()
        summary = (
            f"{errand.get_kind_display()} (no. {errand.number}) {'failed' if error else 'finished'}"
        )
        covers = [errand, *errand.calls.all()]
        audit.record(Action.ERRAND_ENDED, summary, actor=None, document=locked, covers=covers)
        if not error and hasattr(kind := _kind(errand), "apply"):
            kind.apply(errand)
