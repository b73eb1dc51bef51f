"""Bytes to the text a reader sees."""

from reviewapp.core.errors import Refused
from reviewapp.core.storable import storable
from reviewapp.formats.read.reading import READER_VERSION, Reading

__all__ = ["READER_VERSION", "Reading", "read"]


def read(data: bytes, filename: str = "") -> Reading:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Refused("Stet can't read this file. Paste its text instead.") from None
    if not text.strip():
        raise Refused("This file is empty. Check that it was saved, then upload it again.")
    return Reading(storable(text.replace("\r\n", "\n").replace("\r", "\n")), "markdown")
