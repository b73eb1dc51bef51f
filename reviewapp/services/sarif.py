"""A document's ledger as SARIF."""

from pathlib import PureWindowsPath
from urllib.parse import quote

from django.db import transaction

from reviewapp.core.checks import CHECKS
from reviewapp.core.hashing import sha256
from reviewapp.core.vocabulary import Source
from reviewapp.formats import sarif
from reviewapp.models import Action, Document, Member, Role, Sighting
from reviewapp.queries.desk import Desk, desk
from reviewapp.queries.result import result
from reviewapp.services import access, audit
from reviewapp.services.reports import Exported

_RAISED_BY: dict[str, str] = {
    Source.MODEL: "Raised by a model",
    Source.PERSON: "Raised by a person",
    Source.TOOL: "Raised by an outside tool",
}
_CHECK_LABELS = {check.name: check.label for check in CHECKS}


def written(now: Desk, uri: str = "") -> bytes:
    """`uri` is where the file is. Without one, the name that it was uploaded under is used."""
    standing, revision = result(now), now.revision
    for finding, entry in zip(standing["findings"], now.entries, strict=True):
        finding["rule"] = _rule(entry.sightings[0])
    uri = uri or quote(PureWindowsPath(revision.filename or now.document.name).name or "document")
    is_as_written = revision.format in ("markdown", "text")
    return sarif.write(standing, sarif.Artifact(now.document.pk, uri, revision.text, is_as_written))


def export(document: Document, *, actor: Member, path: str = "") -> Exported:
    access.require(actor, Role.VIEWER, document)
    now = desk(document)
    content, number = written(now, quote(path)), now.revision.number
    with transaction.atomic():
        audit.record(
            Action.REPORT_EXPORTED,
            f"Exported the report on revision {number} as sarif",
            actor=actor,
            document=document,
            format="sarif",
            sha256=sha256(content),
        )
    return Exported(content, sarif.CONTENT_TYPE, f"revision-{number}.sarif")


def _rule(first: Sighting) -> dict[str, str]:
    """From the first sighting, so that a finding keeps its rule when it is re-rated or reworded."""
    if name := first.check_name:
        return {"id": f"check/{name}", "label": _CHECK_LABELS.get(name, name)}
    return {"id": first.source, "label": _RAISED_BY.get(first.source, first.source)}
