"""Adding a revision."""

from dataclasses import dataclass
from pathlib import PureWindowsPath

from reviewapp.core import limits, resemblance
from reviewapp.core.errors import Refused, Stale
from reviewapp.core.hashing import sha256
from reviewapp.core.storable import storable
from reviewapp.formats import read
from reviewapp.formats.read import sizes
from reviewapp.models import Action, Document, Member, Revision, Upload
from reviewapp.services import audit, placing, rates
from reviewapp.services.changing import changing

_LONGEST_SUGGESTED_NAME = 80


@dataclass(frozen=True)
class Incoming:
    """A file that has been read. Reading is slow, so it happens before any lock is taken."""

    content: bytes
    filename: str
    reading: read.Reading
    how: str = Revision.How.UPLOAD

    @classmethod
    def of_file(cls, content: bytes, filename: str) -> "Incoming":
        return cls(content, storable(filename)[-255:], read.read(content, filename))

    @classmethod
    def of_text(cls, text: str) -> "Incoming":
        return cls.of_file(storable(text).encode(), "")

    @classmethod
    def of_revision(cls, earlier: Revision, how: str = Revision.How.RESTORED) -> "Incoming":
        """An earlier revision's file again, with the text that was read from it then."""
        if earlier.is_purged:
            raise Refused(f"Revision {earlier.number} was purged, so it can't be brought back.")
        notes, pages = tuple(earlier.notes), tuple(earlier.page_starts)
        reading = read.Reading(earlier.text, earlier.format, notes, pages)
        return cls(bytes(earlier.upload.content), earlier.filename, reading, how)

    @classmethod
    def made_here(cls, text: str, after: Revision, how: str) -> "Incoming":
        """Text that was edited in Stet. Stored exactly, and never read as another format."""
        text = storable(text).replace("\r\n", "\n")
        if not text.strip():
            raise Refused("There is no text left. A revision needs some.")
        sizes.check_text(text)
        reading = read.Reading(text, "text" if after.format == "text" else "markdown")
        return cls(text.encode(), "", reading, how)

    @property
    def suggested_name(self) -> str:
        first_line = self.reading.text.strip().partition("\n")[0].strip("#*_ \t")
        name = PureWindowsPath(self.filename).stem.strip() or first_line or "Untitled"
        return name[:_LONGEST_SUGGESTED_NAME].strip()


def add(
    document: Document, incoming: Incoming, *, actor: Member, seen: int | None = None
) -> tuple[Revision, bool]:
    """The latest revision, and whether this made it: the same text again makes none.

    `seen` is the number of the latest revision that the person knew of. Without it, they are
    asked nothing.
    """
    text = incoming.reading.text
    sketch = resemblance.sketch(text)
    with changing(document, actor) as locked:
        latest = locked.revisions.last()
        if latest and latest.text == text:
            return latest, False
        if latest:
            _check_follows(latest, seen)
        if latest and seen and incoming.how == Revision.How.UPLOAD:
            _check_related(latest, sketch)
        if incoming.how == Revision.How.UPLOAD:
            rates.allow_upload(actor)
        revision = Revision.objects.create(
            document=locked,
            number=latest.number + 1 if latest else 1,
            text=text,
            text_hash=sha256(text),
            file_hash=sha256(incoming.content),
            filename=incoming.filename,
            format=incoming.reading.format,
            reader_version=read.READER_VERSION,
            words=len(text.split()),
            notes=list(incoming.reading.notes),
            page_starts=list(incoming.reading.page_starts),
            sketch=sketch,
            how=incoming.how,
            author=actor,
        )
        Upload.objects.create(revision=revision, content=incoming.content)
        if latest:
            placing.carry_over(latest, revision)
        summary = f"Added revision {revision.number}"
        audit.record(
            Action.REVISION_ADDED, summary, actor=actor, document=locked, covers=[revision]
        )
        return revision, True


def _check_follows(latest: Revision, seen: int | None) -> None:
    if latest.number >= limits.REVISIONS:
        raise Refused(
            f"This document has {limits.REVISIONS} revisions, which is the limit. "
            "Start a new document from this file."
        )
    if seen is not None and seen != latest.number:
        raise Stale(
            f"{latest.author} added revision {latest.number} after you opened this page. "
            "Yours would follow it, without its changes."
        )


def _check_related(latest: Revision, sketch: list[int]) -> None:
    if resemblance.is_unrelated(latest.sketch, sketch):
        raise Stale(
            f"This text shares almost nothing with revision {latest.number}. "
            "Is it the right file? If it is another document, start it from the first page."
        )
