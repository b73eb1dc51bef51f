"""The ledger: every finding, with evidence and opinion apart."""

from collections.abc import Iterator

from reviewapp.core.vocabulary import Origin, Severity, Source, Status
from reviewapp.core.wording import listed
from reviewapp.formats.report.blocks import (
    Block,
    Card,
    Heading,
    Line,
    Paragraph,
    Quote,
    Tone,
    line,
    quiet,
)
from reviewapp.formats.report.phrases import Data, who

_KINDS = {
    "evidence": "Found by a check, an outside tool or a person.",
    "opinion": "Reported by a model. Nothing outside the model has shown these to be true.",
}
_TONES: dict[Status, Tone] = {Status.RESOLVED: "good", Status.DISMISSED: "quiet"}


def findings(report: Data) -> Iterator[Block]:
    if not report["findings"]:
        yield Heading("Findings")
        yield Paragraph(line("None has been reported."))
        return
    yield Heading("Findings", new_page=True)
    if not report["is_reviewed"]:
        stale = (
            f"Revision {report['revision']} is not reviewed yet: these statuses are from before."
        )
        yield Paragraph(line(stale))
    urgency = {name: place for place, name in enumerate(report["verdict"]["in_the_way"])}
    ordered = sorted(report["findings"], key=lambda each: urgency.get(each["id"], len(urgency)))
    for kind, meaning in _KINDS.items():
        of_kind = [each for each in ordered if each["at_bar"] and each["kind"] == kind]
        yield from _group(kind.capitalize(), meaning, of_kind)
    below = [each for each in ordered if not each["at_bar"]]
    yield from _group("Below the bar", "These are kept, and never block.", below)


def _group(title: str, meaning: str, members: list[Data]) -> Iterator[Block]:
    if members:
        yield Heading(title, 3)
        yield Paragraph(line(quiet(meaning)))
        yield from map(_card, members)


def _card(finding: Data) -> Card:
    status = Status(finding["status"])
    tone = _TONES.get(status, "bad" if status.is_open else "unsure")
    return Card(
        title=f"{finding['id']}. {finding['title']}",
        status=status.label,
        tone=tone if finding["at_bar"] else "quiet",
        about=" · ".join([finding["severity"].capitalize(), finding["kind"], _origin(finding)]),
        why=finding["why"],
        quotes=tuple(_quotes(finding)),
        notes=tuple(_notes(finding)),
    )


def _quotes(finding: Data) -> Iterator[Quote]:
    """A passage is followed into its new wording, which must not be taken for the fault."""
    status, present = finding["status"], [each["text"] for each in finding["quotes"]]
    is_changed = status in (Status.RESOLVED, Status.EDITED)
    before = [text for text in finding["quoted"] if is_changed and text not in present]
    yield from (Quote(text, "as reported") for text in before)
    gone = "not found in the document" if status == Status.UNGROUNDED else "not in this revision"
    for each in finding["quotes"]:
        if each["start"] is None:
            yield Quote(each["text"], gone)
        else:
            now = "now" if before and each["text"] not in finding["quoted"] else ""
            yield Quote(each["text"], ", ".join(filter(None, [now, each["address"]])))


def _origin(finding: Data) -> str:
    origin, since = Origin(finding["origin"]), finding["since"]
    if origin is Origin.NEW:
        return f"dates from revision {since}"
    words = {
        Origin.INTRODUCED: f"introduced in revision {since}",
        Origin.NEWLY_SAMPLED: f"dates from revision {since}, sampled later",
    }[origin]
    cause = f" by the fix of {finding['caused_by']}" if finding["caused_by"] else ""
    return words + cause + (" (inferred)" if finding["origin_basis"] == Source.TEXT else "")


def _notes(finding: Data) -> Iterator[Line]:
    decision, settled = finding["decision"], ""
    if finding["confirmed_by"]:
        settled = f"Fix confirmed by {who(decision) if decision else finding['confirmed_by']}."
    elif decision:
        settled = f"Decided by {who(decision)}."
    if said := " ".join(filter(None, [settled, finding["note"]])):
        yield line(said)
    if agreement := finding.get("agreement"):
        yield line(f"The panel in pass {agreement['pass']}. {agreement['text']}.")
    ratings = sorted(finding["ratings"], key=lambda each: -Severity(each["severity"]).rank)
    given = listed([f"{each['severity']} ({each['reviewer']})" for each in ratings])
    if rated := finding["rated"]:
        note = f" {rated['note']}".rstrip()
        yield line(f"Reported as {given}. Rated {finding['severity']} by {who(rated)}.", note)
    elif len({each["severity"] for each in ratings}) > 1:
        yield line(f"Its ratings disagree: {given}. The highest counts.")
    if finding["aliases"]:
        yield line(f"Also known as {listed(finding['aliases'], len(finding['aliases']))}.")
