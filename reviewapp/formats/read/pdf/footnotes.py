"""Footnotes, lifted out so that they don't cut a sentence that runs on to the next page."""

import re
from collections import Counter

from reviewapp.formats.read.blocks import RAISED, Footnote, Inline, Paragraph
from reviewapp.formats.read.pdf.hyphens import Hyphens
from reviewapp.formats.read.pdf.lines import Grid, Line, Page

_CITATION = re.compile("([⁰¹²³⁴⁵⁶⁷⁸⁹]+)")
_OPENING = re.compile(r"([⁰¹²³⁴⁵⁶⁷⁸⁹]{1,3}) ?(?=\S)|([0-9]{1,3})\.? ?(?=[^\d\s.])")
# Notes are set a point or two smaller than the text.
_SMALLER = 0.95


def lift(page: Page, parts: list[Line | Grid], size: float, hyphens: Hyphens) -> list[Line | Grid]:
    """Move to `page.notes` the small print that ends a column and whose number is cited."""
    kept: list[Line | Grid] = []
    cited: Counter[str] = Counter()
    notes: dict[str, list[str]] = {}
    note: list[str] | None = None
    lines = [part for part in parts if isinstance(part, Line)]
    if not any(_CITATION.search(line.text) for line in lines):
        return parts
    body = [line for line in lines if line.size >= _SMALLER * size]
    before = None
    for part in _without_note_tables(parts, size):
        if isinstance(part, Line) and part.size < _SMALLER * size and _is_at_foot(part, body):
            opening = _OPENING.match(part.text)
            number = (opening[1] or opening[2].translate(RAISED)) if opening else ""
            # With "m²" on the page as well as note 2, there is no telling which cites it.
            if opening and cited[number] == 1 and number not in notes:
                note = notes[number] = [part.text[opening.end() :]]
            elif (
                note
                and before
                and not (opening and number in cited)
                and 0 < part.baseline - before.baseline < 2 * part.size
            ):
                note.append(part.text)
            else:
                note = None
            before = part
        else:
            note = None
        if note is None:
            kept.append(part)
            for line in part.lines if isinstance(part, Grid) else [part]:
                cited.update(found[0] for found in _CITATION.finditer(line.text) if found.start())
    for number, texts in notes.items():
        page.notes[number] = Footnote(
            (
                Paragraph(
                    (*map(hyphens.ending, texts, texts[1:]), texts[-1]),
                ),
            )
        )
    return kept


def with_citations(text: str, page: Page) -> list[Inline]:
    """Each note is used once, by the first raised number that can stand for it."""
    if not page.notes:
        return [text]
    return [page.notes.pop(piece, piece) for piece in _CITATION.split(text)]


def _is_at_foot(line: Line, body: list[Line]) -> bool:
    return not any(other.baseline > line.baseline and other.overlaps(line) for other in body)


def _without_note_tables(parts: list[Line | Grid], size: float) -> list[Line | Grid]:
    """Notes whose numbers hang in the margin line up as a table's rows do."""
    result: list[Line | Grid] = []
    for part in parts:
        if not isinstance(part, Grid) or not all(_is_note(row, size) for row in part.rows):
            result.append(part)
            continue
        for (number,), (first, *rest) in part.rows:
            first.text = f"{number.text} {first.text}"
            result += [first, *rest]
    return result


def _is_note(row: list[list[Line]], size: float) -> bool:
    if len(row) != 2 or len(row[0]) != 1 or not row[1]:
        return False
    return row[0][0].text.rstrip(".").isdigit() and row[1][0].size < _SMALLER * size
