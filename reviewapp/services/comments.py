"""Talking about a finding, and saying whose it is to deal with."""

from reviewapp.core.errors import Refused
from reviewapp.models import Action, Comment, Finding, Member
from reviewapp.services import audit
from reviewapp.services.changing import typed
from reviewapp.services.decisions import Target, deciding

# Characters. Room for a pasted paragraph and a view on it.
LONGEST_COMMENT = 10_000


def comment(target: Target, text: str, *, actor: Member, word_author: str | None = None) -> None:
    """With `word_author` it came in a Word file, which may bring the same reply many times."""
    text = typed(text, "comment", LONGEST_COMMENT)
    if not text:
        raise Refused("Type the comment first.")
    from_word = word_author is not None
    author = typed(word_author or "Someone", "name")[:150] if from_word else str(actor)
    with deciding(target, actor) as (entry, now):
        said = {"finding_id": entry.pk, "author": author, "text": text, "from_word": from_word}
        if from_word and Comment.objects.filter(**said).exists():
            return
        row = Comment.objects.create(added_by=actor, **said)
        summary = f"Commented on {entry.id}"
        audit.record(Action.COMMENTED, summary, actor=actor, document=now.document, covers=[row])


def assign(target: Target, assignee: Member | None, *, actor: Member) -> None:
    with deciding(target, actor) as (entry, now):
        if assignee and assignee.team_id != now.document.team_id:
            raise Refused("Choose someone in this team.")
        Finding.objects.filter(pk=entry.pk).update(assignee=assignee)
        summary = f"Assigned {entry.id} to {assignee or 'nobody'}"
        audit.record(Action.ASSIGNED, summary, actor=actor, document=now.document)
