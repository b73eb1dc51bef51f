"""A file and a request for its review, taken together: if any of it is refused, none is stored."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.db import transaction

from reviewapp.core.coverage import PassKind
from reviewapp.core.errors import Refused
from reviewapp.models import Document, Member, Pass
from reviewapp.services import documents, passes, uploading
from reviewapp.services.changing import typed
from reviewapp.services.revisions import Incoming


@dataclass(frozen=True)
class Pasted:
    reply: str
    assistant: str = ""  # Which one gave it, if the writer said.


@transaction.atomic
def submit(
    incoming: Incoming,
    settings: documents.Settings,
    request: passes.Request,
    *,
    actor: Member,
    reply: str | Sequence[Pasted] | None = None,
) -> Pass:
    """Add the file to the document that `settings` names, made if need be, and queue a pass."""
    named = actor.team.documents.filter(name=typed(settings.name or "", "name"))
    document = named.first()
    if document is None:
        try:
            document = documents.create(incoming, settings, actor=actor)
        except documents.NameTaken:  # Another process has just made it.
            document = named.get()
    documents.change(document, settings, actor=actor)
    uploading.add(document, incoming, actor=actor)
    replies = [Pasted(reply)] if isinstance(reply, str) else reply or []
    if replies:
        request = replace(request, reviewers=[passes.PASTE] * len(replies), kind=PassKind.FULL)
    started = passes.start(document, request, actor=actor)
    for each in replies:
        from reviewapp.services import paste  # The drift guard is slow to load.

        started = paste.take_reply(started, each.reply, actor=actor, assistant=each.assistant)
    return started


@dataclass(frozen=True)
class Submitted:
    review_pass: Pass | None  # None if no reviewer was asked for.
    same_text: bool  # The text was the latest revision's, so none was added.


@transaction.atomic
def submit_to(
    document: Document,
    incoming: Incoming | None,
    settings: documents.Settings,
    request: passes.Request,
    *,
    actor: Member,
    seen: int | None = None,
) -> Submitted:
    """A new revision, a review, or both. `seen` is the latest revision that the actor knows of."""
    if not request.reviewers and incoming is None:
        raise Refused("Choose a file or paste the text, or choose a reviewer.")
    documents.change(document, settings, actor=actor)
    added = incoming is None or uploading.add(document, incoming, actor=actor, seen=seen)[1]
    is_repeat = bool(request.key) and document.passes.filter(request_key=request.key).exists()
    started = passes.start(document, request, actor=actor) if request.reviewers else None
    return Submitted(started, same_text=not added and not is_repeat)
