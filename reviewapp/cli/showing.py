"""A document's standing, for a terminal."""

import re
from collections.abc import Iterator

from reviewapp.core.advice import READING_ORDER
from reviewapp.core.outline import Outline
from reviewapp.core.wording import counted, shortened
from reviewapp.models import Look
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry

# A document or a model could otherwise move the cursor, or reorder what the terminal shows.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_text(desk: Desk) -> str:
    return harmless("\n".join([*_head(desk), *_findings(desk)]))


def harmless(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _head(desk: Desk) -> Iterator[str]:
    yield f"{desk.document.name}, revision {desk.revision.number}"
    yield f"\n{desk.verdict.decision.label.upper()}"
    yield from (shortened(reason, 400) for reason in desk.verdict.reasons)
    if desk.tally:
        yield " ".join([desk.tally, *desk.advice])
    yield f"\nFull looks: {desk.budget.used} of {desk.budget.limit}. {desk.budget.warning}".rstrip()
    if last := desk.last_pass:
        yield from _about_pass(desk, last.number)


def _about_pass(desk: Desk, number: int) -> Iterator[str]:
    review_pass = desk.passes[number - 1]
    looks = review_pass.looks.all()
    if review_pass.notice:
        yield review_pass.notice
    elif not looks:
        yield "No reviewer was chosen, so only the checks ran. Use --reviewer or --reply."
    for look in looks:
        if look.error:
            yield f"Pass {number}: {look.name} failed. {look.error}"
        for flag in look.flags:
            yield f"Pass {number}: {look.name} is flagged as {flag['flag']}, and does not count."
            yield f"  {flag['why']} “{shortened(flag['words'], 200)}”"
        if look.out_of_scope:
            yield f"Out of scope, says {look.name}: {shortened(look.out_of_scope, 400)}"
        yield from _about_look(look)
    if (cost := review_pass.cost).calls:
        yield f"Cost: {cost} ({counted(cost.calls, 'call')})."
    if review_pass.can_resume:
        yield "Run the same command again to resume. No reply is paid for twice."
    yield from desk.disagreements


def _about_look(look: Look) -> Iterator[str]:
    if look.coverage:
        yield f"{look.name}: {look.coverage}."
    yield from look.notes
    for row in look.requirements if look.sound else ():
        state = {True: "Met", False: "Unmet", None: "Not answered"}[row["met"]]
        quote = f" “{shortened(row['quote'], 120)}”" if row["quote"] else ""
        yield f"  {state}: {shortened(row['requirement'], 200)}{quote} {row['note']}".rstrip()


def _findings(desk: Desk) -> Iterator[str]:
    outline = Outline(desk.revision.text)
    for status in READING_ORDER:
        entries = [entry for entry in desk.at_bar if entry.status is status]
        if entries:
            yield f"\n{status.label}"
        for entry in entries:
            yield from _finding(entry, outline)
    if desk.below_bar:
        yield f"\n{counted(len(desk.below_bar), 'finding')} below the bar: see `stet report`."


def _finding(entry: Entry, outline: Outline) -> Iterator[str]:
    yield f"  {entry.id} ({entry.severity}, {entry.kind}) {shortened(entry.claim.title, 200)}"
    if entry.status.is_open:
        yield f"      {shortened(entry.claim.why, 600)}"
        for passage in entry.passages[:3]:
            address = outline.address(passage.span[0]) if passage.span else "not in this revision"
            yield f"      “{shortened(passage.text, 160)}”" + (f" ({address})" if address else "")
    if entry.state.cause.note:
        yield f"      {shortened(entry.state.cause.note, 300)}"
