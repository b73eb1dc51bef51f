"""RTF's syntax: groups in braces that hold control words and bytes of text."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from reviewapp.formats.read import refusals
from reviewapp.formats.read.encoding import wide_encoding

_TOKEN = re.compile(
    rb"(?P<word>\\[a-zA-Z]{1,32}(?:-?[0-9]{1,10})?) ?|(?P<text>[^\\{}]+)|(?P<open>\{)|(?P<close>\})"
    rb"|(?P<hex>(?:\\'[0-9a-fA-F]{2})++)|\\(?P<symbol>.)",
    re.S,
)
# Word nests about ten deep. This leaves Python's own stack room to walk the groups.
_DEEPEST = 200


class Word(NamedTuple):
    name: str
    value: int | None = None


class Group(list["Group | Word | bytes"]):
    __slots__ = ()

    @property
    def name(self) -> str:
        """The first control word, which says what the group is for."""
        words = (item.name for item in self[:2] if isinstance(item, Word) and item.name != "*")
        return next(words, "")

    @property
    def optional(self) -> bool:
        """A reader that doesn't know the group is to skip it."""
        return self[:1] == [Word("*")]

    @property
    def words(self) -> dict[str, int | None]:
        return dict(item for item in self if isinstance(item, Word))

    @property
    def text(self) -> bytes:
        return b"".join(item for item in self if isinstance(item, bytes))

    def groups(self, name: str | None = None) -> Iterator["Group"]:
        return (item for item in self if isinstance(item, Group) and name in (None, item.name))


def parse(data: bytes) -> Group:
    if wide := wide_encoding(data[:64]):
        data = data.decode(wide, "replace").encode("cp1252", "replace")
    stack = [Group()]
    position = data.find(b"{") + 1
    while token := _TOKEN.match(data, position):
        position, kind = token.end(), token.lastgroup
        if kind == "word":
            stack[-1].append(word := _word(token["word"]))
            position += max(word.value or 0, 0) if word.name == "bin" else 0
        elif kind == "open":
            stack[-1].append(group := Group())
            stack.append(group)
            if len(stack) > _DEEPEST:
                raise refusals.too_intricate()
        elif kind != "close":
            if text := _text(token):
                stack[-1].append(text)
        elif len(stack) > 1:
            stack.pop()
        # A stray brace must not pass for the end and lose the paragraphs after it.
        elif data.find(b"\\par", position) < 0:
            return stack[0]
    # Cut short. Reading what there is would pass a part off as the whole.
    raise refusals.damaged()


def _text(token: re.Match[bytes]) -> bytes | Word:
    if token["hex"]:
        return bytes.fromhex(token[0].replace(b"\\'", b"").decode())
    if symbol := token["symbol"]:
        return symbol if symbol in b"\\{}" else Word(symbol.decode("latin-1"))
    return token[0].translate(None, b"\r\n\0")


@lru_cache(maxsize=4096)
def _word(token: bytes) -> Word:
    name = token.rstrip(b"-0123456789")
    digits = token[len(name) :]
    return Word(sys.intern(name[1:].decode()), int(digits) if digits else None)
