"""Showing and exporting a document's report."""

from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from reviewapp.core.hashing import sha256
from reviewapp.formats import report as formats
from reviewapp.models import Action, Document, Member, Role
from reviewapp.queries.desk import desk
from reviewapp.queries.report import report
from reviewapp.services import access, audit

# Characters. With four bytes to each, the whole name stays within a file system's 255.
_LONGEST_STEM = 50


@dataclass(frozen=True)
class Exported:
    content: bytes
    content_type: str
    filename: str
    warnings: tuple[str, ...] = ()


def page(document: Document, *, actor: Member) -> str:
    """The HTML report, to be looked at. Only an export goes into the audit trail."""
    return formats.write(_report(document, actor), "html").content.decode()


def export(document: Document, form: str, *, actor: Member) -> Exported:
    data = _report(document, actor)
    written = formats.write(data, form)
    # Not through `changing`: an export must not make anyone's open page stale.
    with transaction.atomic():
        audit.record(
            Action.REPORT_EXPORTED,
            f"Exported the report on revision {data['revision']} as {form}",
            actor=actor,
            document=document,
            format=form,
            sha256=sha256(written.content),
        )
    filename = f"{_stem(data['document'])}-revision-{data['revision']}-report.{form}"
    return Exported(written.content, formats.CONTENT_TYPES[form], filename, written.warnings)


def _report(document: Document, actor: Member) -> dict[str, Any]:
    access.require(actor, Role.VIEWER, document)
    # Under the writers' lock, so that the audit head vouches for the standing it is shown with.
    with transaction.atomic():
        locked = Document.objects.select_for_update(no_key=True).get(pk=document.pk)
        signed = locked.sign_offs.filter(lapsed=None).last()
        return signed.report if signed else report(desk(locked))


def _stem(name: str) -> str:
    """The command line names a document by its file's whole path."""
    path = PureWindowsPath(name)
    words = path.stem if path.root else name
    return slugify(words, allow_unicode=True)[:_LONGEST_STEM].strip("-") or "document"
