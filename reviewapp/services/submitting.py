"""A file and a request for its review, taken together: if any of it is refused, none is stored."""

from dataclasses import replace

from django.db import transaction

from reviewapp.core.coverage import PassKind
from reviewapp.models import Member, Pass
from reviewapp.services import documents, passes, paste, revisions
from reviewapp.services.changing import typed
from reviewapp.services.revisions import Incoming


@transaction.atomic
def submit(
    incoming: Incoming,
    settings: documents.Settings,
    request: passes.Request,
    *,
    actor: Member,
    reply: str | None = None,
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
    revisions.add(document, incoming, actor=actor)
    if reply is None:
        return passes.start(document, request, actor=actor)
    request = replace(request, reviewers=[passes.PASTE], kind=PassKind.FULL)
    return paste.take_reply(passes.start(document, request, actor=actor), reply, actor=actor)
