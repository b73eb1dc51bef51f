"""Bytes to the text a reader sees.

To add a format, have `identify` recognise it, write a module whose `read(data)` turns its bytes
into `blocks` and passes those to `markdown.write`, and name that module in `_READERS`.
"""

from dataclasses import replace

from reviewapp.core.storable import storable
from reviewapp.formats.read import refusals, sizes, text
from reviewapp.formats.read.identify import identify
from reviewapp.formats.read.kinds import Kind
from reviewapp.formats.read.reading import READER_VERSION, Reading

__all__ = ["READER_VERSION", "Reading", "read"]

# Modules with a `read(data)`. Each runs in a process of its own, and only there is it imported.
_READERS = {Kind.DOCX: "docx", Kind.PDF: "pdf"}
_MARKDOWN_ENDINGS = (".md", ".markdown", ".mdown", ".mkd")


def read(data: bytes, filename: str = "") -> Reading:
    """The text of a file, or `Refused`. The name only tells Markdown from other plain text."""
    sizes.check_file(len(data))
    kind = identify(data)
    if kind is Kind.TEXT:
        reading = text.read(data)
        sizes.check_text(reading.text)
        if not filename or filename.lower().endswith(_MARKDOWN_ENDINGS):
            reading = replace(reading, format="markdown")
    elif kind in _READERS:
        from reviewapp.formats.read import isolation

        reading = isolation.read(f"{__name__}.{_READERS[kind]}", data)
    else:
        raise refusals.unsupported(kind)
    if not reading.text.strip():
        raise refusals.empty(reading.notes)
    return replace(reading, text=storable(reading.text))
