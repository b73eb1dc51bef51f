"""Adding findings from a person or an outside tool. They are evidence, and belong to no pass."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reviewapp.core import limits
from reviewapp.core.claims import Claim, Passage
from reviewapp.core.errors import Refused
from reviewapp.core.outside import Note
from reviewapp.core.vocabulary import Severity, Source, Status
from reviewapp.core.wording import counted, finding_id, listed, spaced
from reviewapp.models import Action, Member, Revision
from reviewapp.models.findings import passages_from_json
from reviewapp.queries.desk import Desk, desk
from reviewapp.services import documents
from reviewapp.services.changing import changing, typed
from reviewapp.services.entering import brought_forward, enter

# Characters. A title has to fit a card.
LONGEST_TITLE = 200
_NAMES = {Source.PERSON: "a person", Source.TOOL: "an outside tool"}


@dataclass(frozen=True)
class Added:
    """Findings by number."""

    opened: tuple[int, ...] = ()
    joined: tuple[int, ...] = ()
    let_stand: tuple[int, ...] = ()  # Of those joined.
    repeats: int = 0  # Notes that the ledger had already.
    remarks: tuple[str, ...] = ()

    @property
    def lines(self) -> list[str]:
        def ids(numbers: Sequence[int]) -> str:
            return listed([finding_id(each) for each in numbers])

        said = (
            (self.opened, f"Added {ids(self.opened)}."),
            (self.joined, f"Known already, and now backed by evidence: {ids(self.joined)}."),
            (self.let_stand, f"Still let stand, unless you reopen it: {ids(self.let_stand)}."),
            (not self.opened and not self.joined, "Nothing was added."),
            (self.repeats, f"{counted(self.repeats, 'finding')} had been added before."),
        )
        return [*(line for applies, line in said if applies), *self.remarks]


def add_own(
    revision: Revision,
    severity: Severity,
    title: str,
    why: str,
    passages: Sequence[Passage] = (),
    *,
    actor: Member,
    anyway: bool = False,
) -> Added:
    """One finding that the actor typed. With no passages it is an omission."""
    title = spaced(typed(title, "title", LONGEST_TITLE))
    if not title:
        raise Refused("Say in a few words what is wrong.")
    quotes = tuple(dict.fromkeys(each.text for each in passages))
    note = Note(str(actor), Claim(severity, title, typed(why, "reason"), quotes), tuple(passages))
    return add(revision, [note], Source.PERSON, actor=actor, anyway=anyway)


def add(
    revision: Revision,
    notes: Sequence[Note],
    source: Source,
    *,
    actor: Member,
    anyway: bool = False,
    fingerprint: str = "",
) -> Added:
    """Add notes whose passages are in `revision` to its document's latest revision.

    If that is a later one, it takes `anyway`, and the passages are followed into it. A file's
    `fingerprint` keeps it from being added again, even to a later revision.
    """
    if len(notes) > limits.REPLY_FINDINGS:
        most = limits.REPLY_FINDINGS
        raise Refused(f"That is {len(notes):,} findings. Stet adds at most {most} at a time.")
    with changing(revision.document, actor) as locked:
        now = desk(locked)
        earlier = locked.audit_events.filter(action=Action.FINDING_ADDED)
        if fingerprint and earlier.filter(detail__fingerprint=fingerprint).exists():
            return Added(repeats=len(notes))
        fresh = _not_yet_known(brought_forward(notes, revision, now.revision, anyway), now)
        if not fresh:
            return Added(repeats=len(notes))
        detail = {
            "reporters": sorted({note.reporter for note in fresh}),
            "fingerprint": fingerprint,
        }
        numbers = enter(now, fresh, source, _NAMES[source], actor=actor, **detail)
        known = {entry.number for entry in now.entries}
        documents.grant_look(locked, f"A finding came from {_NAMES[source]}.", actor=actor)
        after = desk(locked)
        return Added(
            opened=tuple(n for n in numbers if n not in known),
            joined=tuple(n for n in numbers if n in known),
            let_stand=tuple(n for n in numbers if after.entry(n).status is Status.DISMISSED),
            repeats=len(notes) - len(fresh),
        )


def _not_yet_known(notes: Sequence[Note], now: Desk) -> list[Note]:
    """Saying the same again is no news, unless the finding has been taken for fixed since."""
    said: dict[tuple[str, Claim], set[Passage]] = defaultdict(set)
    latest = now.revision.pk
    for entry in now.entries:
        is_settled = entry.status in (Status.RESOLVED, Status.EDITED)
        for each in entry.sightings:
            if each.review_pass_id is None and not is_settled:
                here = passages_from_json(each.passages if each.revision_id == latest else [])
                said[each.reviewer, each.claim].update(entry.passages, here)
    return [
        note
        for note in dict.fromkeys(notes)
        if (key := (note.reporter, note.claim)) not in said or not said[key] >= {*note.passages}
    ]
