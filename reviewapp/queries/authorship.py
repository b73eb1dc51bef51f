"""Who wrote a text, and which blockers they settled themselves."""

from reviewapp.core.ledger import Happened
from reviewapp.core.vocabulary import Severity, Status
from reviewapp.models import Document, Revision
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry


def wrote(member_id: int, document: Document) -> bool:
    """Whether they ever added the latest revision's words, to any of the team's documents.

    So it makes no difference who uploads them again, or how they are spaced.
    """
    latest = document.revisions.last()
    if latest is None:
        return False
    # Whoever withdraws a revision only brings back what someone else wrote.
    theirs = Revision.objects.filter(author=member_id).exclude(how=Revision.How.AFTER_WITHDRAWAL)
    alike = theirs.filter(document__team=document.team_id, words=latest.words)
    if alike.filter(text_hash=latest.text_hash).exists():
        return True
    words = latest.text.split()
    return any(text.split() == words for text in alike.values_list("text", flat=True).iterator())


def blockers_in_the_way(now: Desk) -> set[int]:
    """With their aliases, so that merging two open blockers loses neither."""
    in_the_way = set(now.verdict.in_the_way)
    blockers = (e for e in now.entries if e.number in in_the_way and e.severity is Severity.BLOCKER)
    return {number for entry in blockers for number in entry.numbers}


def waved_through_by_authors(now: Desk) -> list[Entry]:
    """Blockers that are out of the way on the word of someone who wrote the latest revision."""
    in_the_way = set(now.verdict.in_the_way)
    deciders = [(e, _deciders(e)) for e in now.entries if e.number not in in_the_way]
    people = {pk for _, some in deciders for pk in some}
    authors = {pk for pk in people if wrote(pk, now.document)}
    return [entry for entry, some in deciders if some & authors]


def _deciders(entry: Entry) -> set[int]:
    """Who took a blocker out of the way. Nobody, if it never was one or a review did."""
    if Severity.BLOCKER not in (entry.severity, entry.state.highest_sighted):
        return set()
    event = entry.decision
    is_settled = entry.status in (Status.RESOLVED, Status.DISMISSED)
    if entry.severity is not Severity.BLOCKER and not is_settled:
        event = [each for each in entry.events if each.what == Happened.RATED][-1]
    return {event.actor_id} if event and event.actor_id else set()
