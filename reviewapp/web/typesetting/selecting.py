"""From words selected on the page back to their place in the source."""

import re
from collections.abc import Sequence

from reviewapp.core.claims import Span
from reviewapp.web.typesetting.highlights import Highlighter
from reviewapp.web.typesetting.parsing import Source
from reviewapp.web.typesetting.rendering import html_pieces

# Browsers differ on the white space between blocks, so it is left out here and in adding.js.
_BLANK = re.compile(r"[ \t\n\r\f]")


class _Recorder(Highlighter):
    def __init__(self) -> None:
        super().__init__(())
        self.shown: list[str] = []
        self.offsets: list[int] = []

    def html(self, text: str, offsets: Sequence[int]) -> str:
        for character, offset in zip(text, offsets, strict=False):
            if not _BLANK.match(character):
                self.shown.append(character)
                self.offsets.append(offset)
        return ""


def selected(text: str, words: str, earlier: int, *, plain: bool = False) -> Span | None:
    """Where the page shows `words`, after showing them `earlier` times before."""
    recorder, wanted = _Recorder(), _BLANK.sub("", words)
    if plain:
        recorder.html(text, range(len(text)))
    else:
        list(html_pieces(Source(text), recorder))
    shown, at = "".join(recorder.shown), -1
    for _ in range(earlier + 1):
        if not wanted or (at := shown.find(wanted, at + 1)) < 0:
            return None
    return recorder.offsets[at], recorder.offsets[at + len(wanted) - 1] + 1
