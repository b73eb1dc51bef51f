"""Why a file can't be read. Each message names its own cause only, then the remedy."""

from reviewapp.core.errors import Refused
from reviewapp.formats.read.kinds import Kind

_SAVE_AS = "Save it as .docx or PDF and upload that, or paste its text."
_UNSUPPORTED = {
    Kind.FLAT_XML: f"This is a document saved as XML, which Stet doesn't read. {_SAVE_AS}",
    Kind.LEGACY_WORD: f"This is Word's old .doc format, which Stet doesn't read. {_SAVE_AS}",
    Kind.LOCKED: "This file is protected by a password. Save a copy without one and upload that.",
    Kind.SPREADSHEET: "This is a spreadsheet. Export it as PDF and upload that, or paste its text.",
    Kind.SLIDES: "This is a slide deck. Export it as PDF and upload that, or paste its text.",
    Kind.PAGES: "This is an Apple Pages, Keynote or Numbers file. Export it as .docx or PDF first.",
    Kind.PICTURE: (
        "This is a picture. Upload the document it shows, or run it through text recognition first."
    ),
    Kind.ARCHIVE: "This is a zip archive. Unpack it and upload the document inside.",
    Kind.BINARY: (
        "This is a binary file, not a document Stet can read. "
        "Upload a Word file (.docx), a PDF, Markdown or plain text, or paste the text."
    ),
}


def unsupported(kind: Kind) -> Refused:
    return Refused(_UNSUPPORTED[kind])


def empty(notes: tuple[str, ...] = ()) -> Refused:
    cause = "This document is empty: there is no text in it to review."
    return Refused(" ".join([cause, *notes, "Check that it is the right file and was saved."]))


def damaged() -> Refused:
    return Refused(
        "This file is damaged or incomplete, so Stet can't open it. "
        "Save or download it again, or paste its text."
    )


def scan() -> Refused:
    return Refused(
        "This PDF is a scan with no text in it. "
        "Upload the Word file, or run it through text recognition first."
    )


def garbled() -> Refused:
    return Refused(
        "This PDF's fonts don't say which letters they draw, so its text comes out as nonsense. "
        "Upload the Word file, or run it through text recognition first."
    )


def too_large(limit: str, remedy: str) -> Refused:
    return Refused(f"This file is too large: the limit is {limit}. {remedy}")


def too_intricate() -> Refused:
    return Refused(
        "This file is damaged or too intricate: reading it took more time or memory than any "
        "document should. Save a fresh copy and upload that, or paste its text."
    )
