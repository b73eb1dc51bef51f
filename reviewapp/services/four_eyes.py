"""Whoever wrote a revision can neither sign it nor wave its blockers through."""

from collections.abc import Iterator
from contextlib import contextmanager

from reviewapp.core.errors import Forbidden, Refused
from reviewapp.core.wording import finding_id, listed
from reviewapp.models import Document, Member
from reviewapp.queries import authorship
from reviewapp.queries.desk import Desk, desk


def binds(actor: Member, document: Document) -> bool:
    return document.team.four_eyes and authorship.wrote(actor.pk, document)


def require_another(actor: Member, document: Document, to: str) -> None:
    if binds(actor, document):
        raise _refusal(to)


@contextmanager
def watching(actor: Member | None, locked: Document) -> Iterator[None]:
    """Refuse an author's write by its effect, so that no new kind of decision gets round the rule.

    Use it inside the write's transaction, which the refusal rolls back.
    """
    # The sample is made from recorded decisions. Signing it is held to the rule like any other.
    if actor is None or locked.is_sample or not binds(actor, locked):
        yield
        return
    before = desk(locked)
    blockers = authorship.blockers_in_the_way(before)
    yield
    if not before.verdict.in_the_way:
        return
    after = desk(locked)
    gone = blockers if locked.withdrawn else blockers - authorship.blockers_in_the_way(after)
    # A blocker meets every bar, but a higher bar waves the lesser findings through wholesale.
    if after.terms.bar is not before.terms.bar:
        gone |= set(before.verdict.in_the_way) - set(after.verdict.in_the_way)
    if gone:
        raise _refusal(f"take {listed([finding_id(each) for each in sorted(gone)])} out of the way")


def check_signing(actor: Member, now: Desk) -> None:
    """Also catches what an author decided before they wrote this text, or before the rule."""
    if not now.document.team.four_eyes:
        return
    require_another(actor, now.document, "sign it off")
    if waved := authorship.waved_through_by_authors(now):
        raise Refused(
            f"Someone who wrote this revision settled {listed([each.id for each in waved])}, and "
            "your team asks for four eyes on blockers. Take that back, decide yourself, then sign."
        )


def _refusal(to: str) -> Forbidden:
    return Forbidden(
        f"You wrote this revision, and your team asks for four eyes, so someone else must {to}. "
        "Nothing was changed."
    )
