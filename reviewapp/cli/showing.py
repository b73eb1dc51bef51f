"""A document's standing, for a terminal."""

import re
from collections.abc import Iterable, Iterator

from reviewapp.core import independence, unseen
from reviewapp.core.advice import READING_ORDER
from reviewapp.core.outline import Outline
from reviewapp.core.wording import counted, shortened
from reviewapp.models import Look
from reviewapp.queries import opinions
from reviewapp.queries.controls import Control, controls
from reviewapp.queries.desk import Desk
from reviewapp.queries.ledger import Entry

# A document or a model could otherwise move the cursor, or reorder what the terminal shows.
_CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def as_text(desk: Desk) -> str:
    return harmless("\n".join([*_head(desk), *_findings(desk)]))


def control_as_text(control: Control) -> str:
    lines = [control.summary]
    if estimate := control.estimate:
        lines.append(f"{estimate.headline} {estimate.basis} {unseen.FLOOR}")
    if control.news:
        lines.append("\nAt the bar, and only from the control run")
    for each in control.news:
        claim = each.note.claim
        where = each.taken_as or "Not in the ledger"
        lines.append(f"  {where} ({claim.severity}) {shortened(claim.title, 200)}")
        lines.append(f"      {shortened(claim.why, 600)}")
        lines += (f"      “{shortened(quote, 160)}”" for quote in claim.quotes[:3])
    if control.waiting:
        lines.append(
            "\nTo add them to the ledger: `stet control NAME --take-from "
            f"{control.errand.number}`, or Second opinions in the web app."
        )
    return harmless("\n".join(lines))


def harmless(text: str) -> str:
    return _CONTROLS.sub(" ", text)


def _head(desk: Desk) -> Iterator[str]:
    yield f"{desk.document.name}, revision {desk.revision.number}"
    yield f"\n{desk.verdict.decision.label.upper()}"
    yield from (shortened(reason, 400) for reason in desk.verdict.reasons)
    if desk.tally:
        yield " ".join([desk.tally, *desk.advice])
    yield from _second_opinions(desk)
    yield f"\nFull looks: {desk.budget.used} of {desk.budget.limit}. {desk.budget.warning}".rstrip()
    if last := desk.last_pass:
        yield from _about_pass(desk, last.number)


def _second_opinions(desk: Desk) -> Iterator[str]:
    if left := opinions.how_much_is_left(desk):
        yield f"{left.headline} {left.estimate.basis} {unseen.FLOOR} {left.estimate.advice}"
    for control in controls(desk):
        if control.waiting:
            found = counted(len(control.waiting), "finding")
            yield f"Control run {control.errand.number} has {found} at the bar not in the ledger."


def _independence(desk: Desk, looks: Iterable[Look]) -> Iterator[str]:
    drafted_by = desk.document.drafted_by
    used = dict.fromkeys((k.label, k.model) for k in looks if k.sound and k.is_sampled)
    if not drafted_by or not used:
        return
    rungs = {label: independence.rung(drafted_by, model) for label, model in used}
    yield from (f"{label}: {rung.label.lower()}. {rung.meaning}" for label, rung in rungs.items())
    set_up = desk.document.team.reviewers.values_list("name", "model")
    for each in opinions.rated(drafted_by, [*used, *set_up]):
        if each.is_recommended and each.name not in rungs:
            yield f"More independent, and set up: {each.name} ({each.rung.label.lower()})."


def _about_pass(desk: Desk, number: int) -> Iterator[str]:
    review_pass = desk.passes[number - 1]
    looks = review_pass.looks.all()
    if review_pass.notice:
        yield review_pass.notice
    elif not looks:
        yield "No reviewer was chosen, so only the checks ran. Use --reviewer or --reply."
    if len(looks) > 1:
        yield f"A panel of {len(looks)}, with {counted(sum(k.sound for k in looks), 'sound look')}."
    yield from _independence(desk, looks)
    for place, look in enumerate(looks, 1):
        name = f"{look.label} (look {place})" if len(looks) > 1 else look.name
        if look.error:
            yield f"Pass {number}: {name} failed. {look.error}"
        for flag in look.flags:
            yield f"Pass {number}: {name} is flagged as {flag['flag']}, and does not count."
            yield f"  {flag['why']} “{shortened(flag['words'], 200)}”"
        if look.out_of_scope:
            yield f"Out of scope, says {name}: {shortened(look.out_of_scope, 400)}"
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
    outline, panels = Outline(desk.revision.text), opinions.Panels(desk.passes)
    for status in READING_ORDER:
        entries = [entry for entry in desk.at_bar if entry.status is status]
        if entries:
            yield f"\n{status.label}"
        for entry in entries:
            yield from _finding(entry, outline)
            if tiered := panels.tier_of(entry):
                agreed = tiered.agreement
                yield f"      {agreed.label}: {agreed.detail} (pass {tiered.pass_number})."
    if desk.below_bar:
        yield f"\n{counted(len(desk.below_bar), 'finding')} below the bar: see `stet report`."


def _finding(entry: Entry, outline: Outline) -> Iterator[str]:
    yield f"  {entry.id} ({entry.severity}, {entry.kind}) {shortened(entry.claim.title, 200)}"
    if entry.status.is_open:
        yield f"      {shortened(entry.claim.why, 600)}"
        for passage in entry.passages[:3]:
            address = outline.address(passage.span[0]) if passage.span else "not in this revision"
            yield f"      “{shortened(passage.text, 160)}”" + (f" ({address})" if address else "")
    for title in entry.other_titles:
        yield f"      Also reported as: {shortened(title, 200)}"
    if entry.state.cause.note:
        yield f"      {shortened(entry.state.cause.note, 300)}"
