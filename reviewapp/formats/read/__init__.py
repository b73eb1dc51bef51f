"""Bytes to the text a reader sees.

To add a format, have `identify` recognise it, turn its bytes into `blocks`, pass those to
`markdown.write`, and name the reader in `_READERS`.
"""

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from reviewapp.core.storable import storable
from reviewapp.formats.read import refusals, sizes
from reviewapp.formats.read.identify import identify
from reviewapp.formats.read.kinds import Kind
from reviewapp.formats.read.reading import READER_VERSION, Reading

__all__ = ["READER_VERSION", "Reading", "read"]

# Modules with a `read(data)`, imported when first needed: a text file shouldn't wait for PDFium.
_READERS = {Kind.TEXT: ".text", Kind.DOCX: ".docx", Kind.PDF: ".pdf"}
_MARKDOWN_ENDINGS = (".md", ".markdown", ".mdown", ".mkd")


def read(data: bytes, filename: str = "") -> Reading:
    """The text of a file, or `Refused`. The name only tells Markdown from other plain text."""
    sizes.check_file(len(data))
    kind = identify(data)
    if kind not in _READERS:
        raise refusals.unsupported(kind)
    reader: Callable[[bytes], Reading] = import_module(_READERS[kind], __name__).read
    reading = reader(data)
    if not reading.text.strip():
        raise refusals.empty(reading.notes)
    sizes.WordCount().add(reading.text)
    if kind is Kind.TEXT and (not filename or filename.lower().endswith(_MARKDOWN_ENDINGS)):
        reading = replace(reading, format="markdown")
    return replace(reading, text=storable(reading.text))
