"""Revisions made in Stet by a person: an edit, or a return to an earlier text."""

from collections.abc import Mapping
from dataclasses import dataclass

from reviewapp.core.errors import Refused, Stale
from reviewapp.core.hashing import sha256
from reviewapp.core.three_way import Keep, Merge, merge
from reviewapp.models import Document, Member, Revision, Role
from reviewapp.services import access, revisions
from reviewapp.services.revisions import Incoming


@dataclass(frozen=True)
class Agreement:
    """A person's answer to a merge that they were shown."""

    token: str
    choices: Mapping[int, Keep]  # By each conflict's place, from 0.


class NeedsMerge(Stale):
    """Another revision arrived while this edit was being made."""

    def __init__(self, latest: Revision, mine: str, merged: Merge) -> None:
        super().__init__(f"{latest.author} added revision {latest.number} while you were editing.")
        self.latest, self.mine, self.merged = latest, mine, merged

    @property
    def token(self) -> str:
        """Changes with either side, so that agreeing to one merge never saves another."""
        return sha256(f"{self.latest.number}:{self.mine}")


def as_typed(text: str) -> str:
    """The line ends that a browser's text box holds, whichever it was given or sends."""
    return text.replace("\r\n", "\n").replace("\r", "\n")


def save(
    document: Document, text: str, *, actor: Member, base: int, agreed: Agreement | None = None
) -> tuple[Revision, bool]:
    """Save an edit of revision `base`. Gives the latest revision, and whether this made it."""
    access.require(actor, Role.EDITOR, document)
    start, latest = _numbered(document, base), document.latest_revision()
    mine = Incoming.made_here(as_typed(text), start, Revision.How.EDITOR).reading.text
    was, theirs = as_typed(start.text), as_typed(latest.text)
    if mine in (was, theirs):
        return latest, False
    if theirs != was:
        mine = _agreed_text(NeedsMerge(latest, mine, merge(was, mine, theirs)), agreed)
    incoming = Incoming.made_here(mine, latest, Revision.How.EDITOR)
    try:
        return revisions.add(document, incoming, actor=actor, seen=latest.number)
    except Stale:
        # One more arrived since `latest` was read.
        return save(document, text, actor=actor, base=base)


def _agreed_text(needed: NeedsMerge, agreed: Agreement | None) -> str:
    places = range(len(needed.merged.conflicts))
    if not agreed or agreed.token != needed.token or any(at not in agreed.choices for at in places):
        raise needed
    return needed.merged.text([agreed.choices[at] for at in places])


def restore(
    document: Document, number: int, *, actor: Member, seen: int | None
) -> tuple[Revision, bool]:
    """Bring an earlier text back as the next revision. `seen` is as in `revisions.add`."""
    incoming = Incoming.of_revision(_numbered(document, number))
    return revisions.add(document, incoming, actor=actor, seen=seen)


def _numbered(document: Document, number: int) -> Revision:
    if found := document.revisions.filter(number=number).first():
        return found
    raise Refused(f"This document has no revision {number}. Copy your text, and reload the page.")
