"""A team's sign-offs, newest first, each with what deserves a lead's look."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from reviewapp.core.independence import Rung
from reviewapp.core.verdict import Decision
from reviewapp.core.vocabulary import Severity, Status
from reviewapp.formats.report.phrases import Data, highest_rating
from reviewapp.models import Document, SignOff, Team

# Rows. Each one's whole report is read, so this sets the page's time and an export's memory.
PER_PAGE = 25
COLUMNS = (
    "Signed (UTC)",
    "Document",
    "Revision",
    "Signed by",
    "Verdict",
    "Bar",
    "Passes",
    "Lapsed (UTC)",
    "Deserves a look",
    "Details",
    "SHA-256 of the text",
)


@dataclass(frozen=True)
class Filters:
    since: date | None = None
    until: date | None = None
    person: int | None = None
    verdict: str = ""


@dataclass(frozen=True)
class Concern:
    label: str
    detail: str


@dataclass(frozen=True)
class Row:
    sign_off: SignOff

    @property
    def report(self) -> Data:
        """Empty once it is purged."""
        return {} if self.sign_off.revision.is_purged else self.sign_off.report

    @property
    def number(self) -> int:
        """Among its document's sign-offs, from one."""
        return len(self.report.get("sign_offs", ()))

    @property
    def decision(self) -> Decision:
        return Decision(self.sign_off.decision)

    @cached_property
    def concerns(self) -> list[Concern]:
        reported = (_of_findings, _of_the_review, _of_reviewers) if self.report else ()
        found = [each for part in reported for each in part(self.report)]
        return [*_of_signing(self), *found]

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(each.label for each in self.concerns))

    @property
    def cells(self) -> tuple[str | int, ...]:
        signed = self.sign_off
        return (
            _minute(signed.created),
            signed.document.name,
            signed.revision.number,
            str(signed.signer),
            self.decision.label,
            self.report.get("bar", ""),
            len(self.report["passes"]) if self.report else "",
            _minute(signed.lapsed),
            ", ".join(self.labels),
            " | ".join(f"{each.label}: {each.detail}" for each in self.concerns),
            signed.revision.text_hash,
        )


@dataclass(frozen=True)
class Page:
    rows: list[Row]
    older: int | None  # The `before` of the next page.


def page(team: Team, filters: Filters, before: int | None = None) -> Page:
    """By key and with no total, since counting or skipping rows takes longer the more there are."""
    rows = matching(team, filters)
    if before is not None:
        rows = rows.filter(pk__lt=before)
    keys = list(rows.values_list("pk", flat=True)[: PER_PAGE + 1])
    return Page(_rows(keys[:PER_PAGE]), keys[-2] if len(keys) > PER_PAGE else None)


def every_row(team: Team, filters: Filters) -> Iterator[Row]:
    keys = list(matching(team, filters).values_list("pk", flat=True))
    for start in range(0, len(keys), PER_PAGE):
        yield from _rows(keys[start : start + PER_PAGE])


def matching(team: Team, filters: Filters) -> QuerySet[SignOff]:
    # With a join, the database would gather all of the team's documents and then sort.
    ours = Document.objects.filter(pk=OuterRef("document"), team=team, is_sample=False)
    wanted = {
        "created__gte": filters.since and datetime.combine(filters.since, time.min, UTC),
        "created__lte": filters.until and datetime.combine(filters.until, time.max, UTC),
        "signer": filters.person,
        "decision": filters.verdict or None,
    }
    given = {name: value for name, value in wanted.items() if value is not None}
    return SignOff.objects.filter(Exists(ours), **given).order_by("-pk")


def _rows(keys: list[int]) -> list[Row]:
    rows = SignOff.objects.filter(pk__in=keys).select_related(
        "document", "revision", "signer__user"
    )
    return [Row(each) for each in rows.defer("revision__text", "revision__sketch").order_by("-pk")]


def _minute(moment: datetime | None) -> str:
    return f"{moment.astimezone(UTC):%Y-%m-%d %H:%M}" if moment else ""


def _of_signing(row: Row) -> Iterator[Concern]:
    signed = row.sign_off
    if signed.override:
        yield Concern("Override", f"Signed against “{row.decision.label}”. {signed.override}")
    if signed.lapsed:
        yield Concern("Lapsed", f"On {signed.lapsed:%Y-%m-%d}, {signed.lapse_cause}")
    if signed.signer_id == signed.revision.author_id:
        yield Concern("Self-review", f"{signed.signer} both added this revision and signed it.")
    covered = signed.report.get("coverage") or {}
    if covered.get("reader") == "person":
        by = next(
            each["by"] for each in signed.report["passes"] if each["number"] == covered["pass"]
        )
        if by == str(signed.revision.author):
            yield Concern("Author's own read", f"It rests on a read by {by}, who added the text.")
    if signed.document.purged or signed.revision.is_purged:
        yield Concern("Purged", "The report was erased, so it can't show what was let stand.")
    elif signed.document.withdrawn:
        yield Concern("Withdrawn", "The document was withdrawn afterwards.")


def _of_findings(report: Data) -> Iterator[Concern]:
    for finding in report["findings"]:
        rated, severity = finding["rated"], finding["severity"]
        if Severity.BLOCKER not in (severity, highest_rating(finding)):
            continue
        named = f"{finding['id']} “{finding['title']}”"
        if finding["status"] == Status.DISMISSED:
            by = (finding["decision"] or {}).get("by", "Stet")
            yield Concern("Blocker let stand", f"{named}, by {by}. {finding['note']}")
        if rated and severity != Severity.BLOCKER:
            how = f"{named}, to {severity}, by {rated['by']}. {rated['note']}"
            yield Concern("Blocker rated down", how.strip())


def _of_the_review(report: Data) -> Iterator[Concern]:
    for change in report["changes"]:
        before, after = change["from"], change["to"]
        how = f"From {before} to {after}, by {change['by']}."
        if change["what"] == "bar" and Severity(after).rank > Severity(before).rank:
            yield Concern("Bar loosened", how)
        # Raising the budget is the quiet way of going past it.
        if change["what"] == "budget" and before < min(after, report["budget"]["used"]):
            yield Concern("Budget raised", how)
    for each in report["passes"]:
        why = f"by {each['by']}. {each['reason']}"
        if each["overrules"]:
            yield Concern("Flag overruled", f"On pass {each['overrules']}, {why}")
        elif each["past_budget"] and each["state"] != "cancelled":
            yield Concern("Past the budget", f"Pass {each['number']}, {why}")


def _of_reviewers(report: Data) -> Iterator[Concern]:
    if not (coverage := report["coverage"]):
        return
    if coverage["reader"] == "checks":
        yield Concern("Checks only", "No model and no person read it for meaning.")
    looks = [each for each in report["passes"][coverage["pass"] - 1]["looks"] if each["sound"]]
    if looks and all(Rung(each.get("rung") or Rung.UNKNOWN).is_self_review for each in looks):
        drafter = report["drafted_by"]
        yield Concern("Model's self-review", f"{drafter} drafted it, and only its like read it.")
