"""Taking in an outside tool's report."""

from dataclasses import replace

from reviewapp.core.errors import Refused
from reviewapp.core.hashing import digest, sha256
from reviewapp.core.vocabulary import Source
from reviewapp.core.wording import counted
from reviewapp.formats import tools
from reviewapp.models import Member, Revision, Role
from reviewapp.services import access, outside

# One or two quotes may have been edited away. With this many and none found, it is another text.
_ANOTHER_TEXT = 3


def import_report(
    revision: Revision, content: bytes, *, actor: Member, file: str = "", anyway: bool = False
) -> outside.Added:
    """`file` chooses among the files that the report is about."""
    document = revision.document
    access.require(actor, Role.EDITOR, document)
    report = tools.about_file(tools.read(content), [revision.filename, document.name], file.strip())
    as_written = revision.format in ("markdown", "text")
    had_crlf = as_written and b"\r\n" in bytes(revision.upload.content)
    placer = tools.Placer(revision.text, as_written=as_written, had_crlf=had_crlf)
    notes = tools.notes_of(report, placer)
    unplaced = [each for each in notes if not any(passage.span for passage in each.passages)]
    if len(unplaced) == len(notes) and sum(bool(n.passages) for n in notes) >= _ANOTHER_TEXT:
        raise Refused(
            f"None of the words that this report quotes are in revision {revision.number}. "
            "Check that it is about this document, or run the tool again."
        )
    fingerprint = digest([sha256(content), sorted({each.file for each in report.alerts})])
    added = outside.add(
        revision, notes, Source.TOOL, actor=actor, anyway=anyway, fingerprint=fingerprint
    )
    remarks = list(report.notes)
    if not notes:
        remarks.append("The report lists no faults.")
    if len(notes) < len(report.alerts):
        remarks.append("Results that say the same of the same words were put together.")
    if unplaced and added.repeats < len(notes):
        remarks.append(f"{counted(len(unplaced), 'finding')} could not be placed in the text.")
    return replace(added, remarks=tuple(remarks))
