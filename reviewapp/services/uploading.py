"""A file from a person: its text becomes a revision, and a Word file's comments are taken in."""

from django.db import transaction

from reviewapp.models import Document, Member, Revision
from reviewapp.services import documents, revisions
from reviewapp.services.revisions import Incoming


@transaction.atomic
def create(incoming: Incoming, settings: documents.Settings, *, actor: Member) -> Document:
    document = documents.create(incoming, settings, actor=actor)
    _take_comments(document.latest_revision(), incoming, actor)
    return document


@transaction.atomic
def add(
    document: Document, incoming: Incoming, *, actor: Member, seen: int | None = None
) -> tuple[Revision, bool]:
    """As `revisions.add`. A file with the same text makes no revision, but may bring replies."""
    revision, is_new = revisions.add(document, incoming, actor=actor, seen=seen)
    _take_comments(revision, incoming, actor)
    return revision, is_new


def _take_comments(revision: Revision, incoming: Incoming, actor: Member) -> None:
    if incoming.reading.format == "docx":
        from reviewapp.services import word  # Slow to load, and most files are not Word's.

        word.take_comments(revision, incoming.content, actor=actor)
