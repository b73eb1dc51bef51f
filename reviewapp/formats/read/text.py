"""Markdown and plain text, which are kept as written."""

import re

from reviewapp.core.wording import counted
from reviewapp.formats.read import refusals
from reviewapp.formats.read.encoding import decode
from reviewapp.formats.read.kinds import Kind
from reviewapp.formats.read.reading import Reading

# Tabs, line ends, form feeds and the escapes of a terminal log all occur in real text.
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f\ufffd]")
# Random bytes are about 11% controls. Lower, and a text with a damaged patch would be refused.
_BINARY_SHARE = 0.05
# So that a short note with a stray NUL or two is still text.
_STRAYS_ALLOWED = 2
# Bounds the memory that counting takes on a binary file at the size limit.
_SAMPLE_CHARACTERS = 1_000_000


def read(data: bytes, declared: str | None = None) -> Reading:
    text, guessed = decode(data, declared)
    if _is_binary(text[:_SAMPLE_CHARACTERS]):
        raise refusals.unsupported(Kind.BINARY)
    notes = []
    if guessed:
        notes.append(
            f"This file doesn't say how its letters are encoded, so it was read as {guessed}. "
            "If accents or symbols look wrong, save it as UTF-8 and upload it again."
        )
    if unreadable := text.count("\0") + text.count("\ufffd"):
        notes.append(f"The mark \ufffd stands for {counted(unreadable, 'unreadable character')}.")
    return Reading(text.replace("\r\n", "\n").replace("\r", "\n"), "text", tuple(notes))


def _is_binary(text: str) -> bool:
    rest, strays = _NOT_TEXT.subn("", text)
    if strays and not any(map(str.isalnum, rest)):
        return True
    return strays > max(_STRAYS_ALLOWED, _BINARY_SHARE * len(text))
