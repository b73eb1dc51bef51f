"""The limits, checked as early as each can be known so that a refusal is quick."""

import re
from itertools import islice

from reviewapp.core import limits
from reviewapp.formats.read import refusals

_SMALLER = "Save it without its pictures, or split it and review each part."
_SPLIT = "Split it and review each part."
# Japanese and Chinese put no spaces between words, which are about two characters long.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# A table's bars and a list's dashes are not words.
_WORD = re.compile(rf"[{_UNSPACED}]{{1,2}}|[^\W_][^\s{_UNSPACED}]*")


def check_file(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise refusals.too_large(f"{limits.FILE_BYTES // limits.MEGABYTE} MB", _SMALLER)


def check_unpacked(size: int) -> None:
    if size > limits.UNPACKED_BYTES:
        limit = f"{limits.UNPACKED_BYTES // limits.MEGABYTE} MB once unpacked"
        raise refusals.too_large(limit, _SMALLER)


def check_text(text: str) -> None:
    # Words can be of any length, and a small archive can unpack to a few enormous ones.
    if len(text) > limits.CHARACTERS:
        limit = f"{limits.WORDS:,} words or {limits.CHARACTERS:,} characters"
        raise refusals.too_large(limit, _SMALLER)
    WordCount().add(text)


class WordCount:
    """A running total, so that a reader can stop as soon as it passes the limit."""

    def __init__(self) -> None:
        self._uncounted: list[str] = []
        self._room = limits.WORDS
        self._at_most = 0

    def add(self, text: str) -> None:
        # Counting is a good share of reading, so it waits until a rough count can't settle it.
        self._uncounted.append(text)
        self._at_most += len(text.split(maxsplit=self._room + 1) if text.isascii() else text)
        if self._at_most <= self._room:
            return
        words = _WORD.finditer(" ".join(self._uncounted))
        self._room -= sum(1 for _ in islice(words, self._room + 1))
        self._uncounted, self._at_most = [], 0
        if self._room < 0:
            raise refusals.too_large(f"{limits.WORDS:,} words", _SPLIT)
