"""The 11/10 probe. It reports only a share, so that it gives no new list of things to do."""

from collections import Counter
from typing import Any

from reviewapp.core.errors import Refused
from reviewapp.llm import probing
from reviewapp.models import Document, Errand, ErrandKind, Member, PassState
from reviewapp.models.jobs import UNFINISHED
from reviewapp.services.changing import changing
from reviewapp.services.errands import asking
from reviewapp.services.errands.session import Session

_ROLE = "reviewer"


def used(document: Document) -> Errand | None:
    """The document's one probe. One that failed or was cancelled does not count."""
    counting = (PassState.DONE, *UNFINISHED)
    return document.errands.filter(kind=ErrandKind.PROBE, state__in=counting).first()


def start(document: Document, reviewer: str, *, actor: Member) -> Errand:
    """Asking again gives the first probe, and calls no model."""
    with changing(document, actor) as locked:
        return used(locked) or asking.start(
            locked, ErrandKind.PROBE, {_ROLE: reviewer}, actor=actor
        )


def run(session: Session) -> dict[str, Any]:
    errand = session.errand
    prompts, parts = probing.prompts(errand.revision.text, errand.terms, session.window(_ROLE))
    kinds: Counter[str] = Counter()
    for number, prompt in enumerate(prompts, 1):
        step = f"the question, part {number}" if parts > 1 else "the question"
        call = session.ask(step, _ROLE, prompt)
        if call.cut_off or (read := probing.read_kinds(call.reply)) is None:
            raise Refused(
                "The reply was not a whole list of fixes and features, so there is no share to "
                "give. This try doesn't count: run the probe again."
            )
        kinds += read
    total = kinds.total()
    return {
        "fixes": kinds["fix"],
        "features": kinds["feature"],
        "share_of_fixes": kinds["fix"] / total if total else None,
        "done": kinds["feature"] > kinds["fix"] or not total,
        "parts": parts,
        "parts_read": len(prompts),
    }
