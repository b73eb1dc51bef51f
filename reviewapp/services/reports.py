"""Showing and exporting a document's report, and the register of sign-offs."""

from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any

from django.db import transaction
from django.utils.text import slugify

from reviewapp.core.errors import Refused
from reviewapp.core.hashing import sha256
from reviewapp.core.wording import counted
from reviewapp.formats import report as formats
from reviewapp.formats import spreadsheet
from reviewapp.formats.report.phrases import day
from reviewapp.models import Action, Document, Member, Role, SignOff
from reviewapp.queries import register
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
    return _exported(_report(document, actor), form, document, actor)


def export_signed(sign_off: SignOff, form: str, *, actor: Member) -> Exported:
    access.require(actor, Role.VIEWER, sign_off.document)
    return _exported(frozen(sign_off, form), form, sign_off.document, actor)


def frozen_page(sign_off: SignOff) -> str:
    return formats.write(frozen(sign_off, "html"), "html").content.decode()


def frozen(sign_off: SignOff, form: str) -> dict[str, Any]:
    """As it was signed. A file travels without the page around it, so it tells of a lapse too."""
    data: dict[str, Any] = sign_off.report
    if not data or sign_off.revision.is_purged:
        raise Refused("That report was purged. Its audit trail is all that is left.")
    if sign_off.lapsed is None:
        return data
    at = sign_off.lapsed.isoformat(timespec="seconds")
    if form == "json":
        return data | {"lapsed_since": {"at": at, "cause": sign_off.lapse_cause}}
    notice = (
        f"This sign-off no longer holds. It lapsed on {day(at)}: {sign_off.lapse_cause} "
        "The rest is as it stood when it was signed."
    )
    return data | {"verdict": data["verdict"] | {"reasons": [notice, *data["verdict"]["reasons"]]}}


def as_file(data: dict[str, Any], form: str) -> Exported:
    written = formats.write(data, form)
    filename = f"{_stem(data['document'])}-revision-{data['revision']}-report.{form}"
    return Exported(written.content, formats.CONTENT_TYPES[form], filename, written.warnings)


def export_register(filters: register.Filters, *, actor: Member) -> Exported:
    access.require(actor, Role.APPROVER)
    rows = [row.cells for row in register.every_row(actor.team, filters)]
    content = spreadsheet.write([register.COLUMNS, *rows])
    with transaction.atomic():
        audit.record(
            Action.REGISTER_EXPORTED,
            f"Exported {counted(len(rows), 'sign-off')} from the register",
            actor=actor,
            filters={name: str(value) for name, value in vars(filters).items() if value},
            sha256=sha256(content),
        )
    return Exported(content, spreadsheet.CONTENT_TYPE, "sign-offs.csv")


def _exported(data: dict[str, Any], form: str, document: Document, actor: Member) -> Exported:
    exported = as_file(data, form)
    # Not through `changing`: an export must not make anyone's open page stale.
    with transaction.atomic():
        audit.record(
            Action.REPORT_EXPORTED,
            f"Exported the report on revision {data['revision']} as {form}",
            actor=actor,
            document=document,
            format=form,
            sha256=sha256(exported.content),
        )
    return exported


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
