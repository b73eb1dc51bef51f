"""What a person does with refine: ask for a run, and decide on what it proposes."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal

from reviewapp.core.coverage import Reader
from reviewapp.core.errors import Refused
from reviewapp.core.fixes import Rejected, Vetting
from reviewapp.core.grounding import Locator
from reviewapp.core.outside import Note
from reviewapp.core.plain import from_plain, to_plain
from reviewapp.core.refining.problems import loose_ends, places_of
from reviewapp.core.refining.values import MOST_ROUNDS, USUAL_ROUNDS, Known, Plan, Result, Said
from reviewapp.core.splices import spliced
from reviewapp.core.vocabulary import Source, Status
from reviewapp.core.wording import counted
from reviewapp.models import (
    Action,
    Document,
    Errand,
    ErrandKind,
    LookKind,
    Member,
    PassState,
    Proposal,
    Revision,
)
from reviewapp.queries import fixes
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.ledger import Entry
from reviewapp.services import audit, documents, entering, revisions
from reviewapp.services.changing import changing, typed
from reviewapp.services.errands import asking

# Per cent. Beyond ten times its length, a limit on growth limits nothing.
_MOST_GROWTH = 1000


@dataclass(frozen=True)
class Options:
    """What is left empty takes its usual value."""

    reviewer: str = ""
    writer: str = ""
    rotate: bool = False  # Among these two and every model that the team has set up.
    draft: bool = False
    rounds: int | None = None
    growth: int | None = None
    cost_cap: str = ""  # US dollars, as typed.


def start(document: Document, options: Options, *, actor: Member) -> Errand:
    with changing(document, actor) as locked:
        plan = _plan(desk(locked), options)
        roles = {name: name for name in (*plan.reviewers, *plan.writers)}
        return asking.start(locked, ErrandKind.REFINE, roles, to_plain(plan), actor=actor)


def full_looks(now: Desk) -> int:
    """What the document's budget has left. Text that nobody has read gets one whatever it says."""
    return max(now.budget.limit - now.budget.used, now.budget.granted, not _is_covered(now), 0)


def result_of(errand: Errand) -> Result:
    return from_plain(Result, errand.result)


def proposed_text(errand: Errand) -> str:
    return spliced(errand.revision.text, (hunk.splice for hunk in result_of(errand).hunks))


def decide(errand: Errand, accepted: Collection[int], *, actor: Member) -> Proposal:
    """Make one revision of these hunks, counted from 1, and decline the rest."""
    with changing(errand.document, actor) as locked:
        proposal, chosen = _proposal(locked, errand), sorted(set(accepted))
        if proposal.is_decided:
            if proposal.accepted == chosen:
                return proposal  # A double click.
            raise Refused("This proposal has already been decided on. Reload the page.")
        result, latest = result_of(errand), locked.latest_revision()
        if chosen:
            text = _text_with(chosen, errand, locked, latest)
            incoming = revisions.Incoming.made_here(text, latest, Revision.How.REFINE)
            latest, _ = revisions.add(locked, incoming, actor=actor, seen=latest.number)
            proposal.applied_in = latest.number
        loose = loose_ends(result.problems, set(chosen), latest.text)
        proposal.loose = [number for number in loose if number not in proposal.taken]
        proposal.is_decided, proposal.accepted = True, chosen
        proposal.save()
        summary = f"Accepted {len(chosen)} of {counted(len(result.hunks), 'change')} from refine"
        detail = {"errand": errand.number, "accepted": chosen}
        audit.record(Action.FIX_DECIDED, summary, actor=actor, document=locked, covers=(), **detail)
        return proposal


def take(errand: Errand, numbers: Collection[int], *, actor: Member) -> list[int]:
    """Put the run's problems in the ledger as opinions, and give the findings that they became.

    They earn no further look: that takes signal from outside a model.
    """
    with changing(errand.document, actor) as locked:
        proposal, now = _proposal(locked, errand), desk(locked)
        wanted = set(numbers) - set(proposal.taken)
        problems = [p for p in result_of(errand).problems if p.number in wanted and not p.is_known]
        if not problems:
            raise Refused("Choose a problem that is not yet among the findings.")
        locator = Locator(now.revision.text)
        notes = [Note(p.found_by or "refine", p.claim, places_of(p, locator)) for p in problems]
        proposal.taken += [problem.number for problem in problems]
        proposal.loose = [number for number in proposal.loose if number not in proposal.taken]
        proposal.save()
        return entering.enter(now, notes, Source.MODEL, "refine", actor=actor)


def set_aside(errand: Errand, numbers: Collection[int], *, actor: Member) -> None:
    """Stop reminding anyone of these. They stay on the proposal's page, and can still be taken."""
    with changing(errand.document, actor) as locked:
        proposal = _proposal(locked, errand)
        if not (aside := sorted(set(numbers) & set(proposal.loose))):
            raise Refused("Choose a problem that is still waiting.")
        proposal.loose = [number for number in proposal.loose if number not in aside]
        proposal.save()
        summary = f"Set aside {counted(len(aside), 'problem')} that refine found"
        audit.record(Action.FIX_DECIDED, summary, actor=actor, document=locked, problems=aside)


def _proposal(locked: Document, errand: Errand) -> Proposal:
    if proposal := locked.proposals.filter(errand=errand, errand__state=PassState.DONE).first():
        return proposal
    raise Refused("That run has made no proposal.")


def _text_with(chosen: list[int], errand: Errand, locked: Document, latest: Revision) -> str:
    hunks = result_of(errand).hunks
    if latest.text_hash != errand.revision.text_hash:
        raise Refused(
            f"These changes were made for revision {errand.revision.number}, and the text has "
            "changed since. Run refine again."
        )
    if not 1 <= chosen[0] <= chosen[-1] <= len(hunks):
        raise Refused("This proposal has no such change. Reload the page.")
    vetting = Vetting(latest.text, locked.checks_off, locked.terms.constraints)
    splices = [hunks[number - 1].splice for number in chosen]
    # A draft may have blanks to fill in. The run has reported those.
    reported = vetting.results(proposed_text(errand)) if errand.given["draft"] else ()
    if objection := vetting.objection(splices, reported):
        raise Refused(f"That choice of changes can't go in. {objection}")
    return spliced(latest.text, splices)


def _plan(now: Desk, options: Options) -> Plan:
    rounds = USUAL_ROUNDS if options.rounds is None else options.rounds
    if not 1 <= rounds <= MOST_ROUNDS:
        raise Refused(f"Refine runs from 1 to {MOST_ROUNDS} rounds of fixes.")
    if not 0 <= (options.growth or 0) <= _MOST_GROWTH:
        raise Refused(f"The limit on growth is from 0 to {_MOST_GROWTH:,} per cent.")
    if options.draft and not now.terms.brief.strip():
        raise Refused("A first draft is written from the brief, and this document has none.")
    reviewers, writers = _cast(now, options)
    rejected = fixes.rejected(now)
    kept = (e for e in now.entries if e.status.is_open or e.status is Status.DISMISSED)
    in_the_way = map(now.entry, now.verdict.in_the_way)
    return Plan(
        reviewers=reviewers,
        writers=writers,
        full_looks=max(full_looks(now), int(options.draft)),
        rounds=rounds,
        growth=options.growth,
        cost_cap=_cap(options.cost_cap),
        draft=options.draft,
        is_covered=_is_covered(now),
        known=tuple(_known(entry, rejected[entry.number]) for entry in kept),
        undecided=tuple(entry.number for entry in in_the_way if not entry.status.is_open),
        next_number=now.document.next_finding_number(),
    )


def _cast(now: Desk, options: Options) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """In rotation, a round's fixes are never checked by the model that wrote them."""
    reviewer = typed(options.reviewer, "reviewer's name", 200) or fixes.usual_reviewer(now)
    writer = typed(options.writer, "writer's name", 200) or fixes.usual_writer(now, reviewer)
    if not options.rotate:
        return (reviewer,), (writer,)
    names = (reviewer, writer, *now.document.team.reviewers.values_list("name", flat=True))
    pool = tuple(name for name in dict.fromkeys(names) if name != LookKind.PASTE)
    if len(pool) < 2:
        raise Refused("Taking turns needs two models or more. Set up another.")
    return pool, (*pool[1:], pool[0])


def _cap(text: str) -> Decimal | None:
    try:
        return documents.read_dollars(text.strip())
    except Refused:
        raise Refused("Enter the cost cap in dollars, such as 0.50, or leave it empty.") from None


def _is_covered(now: Desk) -> bool:
    return now.coverage is not None and now.coverage.full_look.reader is not Reader.CHECKS


def _known(entry: Entry, rejected: tuple[Rejected, ...]) -> Known:
    said = (Said(s.claim, Source(s.source), s.check_name, s.check_key) for s in entry.sightings)
    return Known(
        number=entry.number,
        severity=entry.severity,
        highest_sighted=entry.state.highest_sighted,
        said=tuple(dict.fromkeys(said)),
        passages=entry.passages,
        is_let_stand=entry.status is Status.DISMISSED,
        rejected=rejected,
    )
