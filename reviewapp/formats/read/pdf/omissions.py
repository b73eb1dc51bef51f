"""What a PDF holds beyond the text that was read."""

import re
from collections import Counter
from itertools import groupby

from reviewapp.core.wording import counted
from reviewapp.formats.read import refusals
from reviewapp.formats.read.pdf.lines import RIGHT_TO_LEFT, Page

# A scanner's stamp or a filing number is all the text that a scanned page has.
_STAMP_CHARACTERS = 60
_UNREADABLE = re.compile("[\ufffd\ue000-\uefff]")
_SYMBOLS = re.compile("[\uf000-\uf8ff]")
# Formulas lose a few characters in a hundred. A font with no map loses its spaces and more.
_GARBLED_SHARE = 0.15
# Enough to find them by, and the note stays one line.
_RANGES_SHOWN = 8


def check(pages: list[Page]) -> None:
    """Refuse a file whose text can't be had."""
    text = _text(pages)
    if not text and any(page.unread["picture"] or page.pictured for page in pages):
        raise refusals.scan()
    if pages and all(_is_scanned(page) and page.unread["picture"] for page in pages):
        raise refusals.scan()
    if (
        len(_UNREADABLE.findall(text)) + len(_SYMBOLS.findall(text))
        > _GARBLED_SHARE * len(text) + 20
    ):
        raise refusals.garbled()


def notes(pages: list[Page], had_headers: bool) -> tuple[str, ...]:
    scanned = [page.number + 1 for page in pages if _is_scanned(page)]
    unread = sum((page.unread for page in pages if not _is_scanned(page)), Counter[str]())
    comments = unread.pop("comment", 0)
    listed = ", ".join(counted(count, noun) for noun, count in sorted(unread.items()))
    text = _text(pages)
    unreadable = len(_UNREADABLE.findall(text))
    found = {
        f"This PDF is partly scanned or drawn: little or no text could be read on "
        f"{_page_list(scanned)}. If there are words there, they won't be reviewed. "
        "Upload the Word file, or run it through text recognition first.": scanned,
        f"Not read: {listed}.": listed,
        "This file has hidden text (invisible, tiny or off the page), which was left out. "
        "Anyone you send the file to can still reveal it.": any(page.hidden_text for page in pages),
        f"The mark \ufffd stands for {counted(unreadable, 'unreadable character')}. "
        "Upload the Word file if they matter.": unreadable,
        "Right-to-left text often comes out of a PDF in the wrong order. Check the preview, or "
        "upload the Word file.": RIGHT_TO_LEFT.search(text),
        f"Left out: {counted(comments, 'comment')}.": comments,
        "Page headers and footers were left out.": had_headers,
    }
    return tuple(note for note, applies in found.items() if applies)


def _text(pages: list[Page]) -> str:
    return "".join(line.text for page in pages for line in page.lines)


def _is_scanned(page: Page) -> bool:
    characters = sum(len(line.text) for line in page.lines)
    if not characters:
        return page.pictured or page.unread["picture"] > 0
    return page.pictured and characters < _STAMP_CHARACTERS


def _page_list(numbers: list[int]) -> str:
    ranges = []
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in group)
        ranges.append(f"{first}–{rest[-1]}" if rest else str(first))
    more = " and others" if len(ranges) > _RANGES_SHOWN else ""
    return ("page " if len(numbers) == 1 else "pages ") + ", ".join(ranges[:_RANGES_SHOWN]) + more
