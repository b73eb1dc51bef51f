"""Groups of lines to headings, list items, paragraphs and tables."""

import re
from dataclasses import replace

from reviewapp.formats.read.blocks import (
    BULLET,
    Block,
    Heading,
    Inline,
    Item,
    Mark,
    Paragraph,
    Table,
)
from reviewapp.formats.read.pdf import footnotes, paragraphs
from reviewapp.formats.read.pdf.hyphens import Hyphens
from reviewapp.formats.read.pdf.lines import LABEL, Grid, Line, Page

# Eleven points among ten is emphasis or another font's idea of ten; twelve is a heading.
_LARGER = 1.12
# More words than these are a standfirst or a warning, however large or bold.
_LARGE_HEADING_WORDS = 30
_BOLD_HEADING_WORDS = 14
_LETTER = re.compile(r"[^\W\d_]")


class Structure:
    """Each page's first line follows a `Mark` that holds the page's number."""

    def __init__(self, pages: list[Page], body_size: float, hyphens: Hyphens) -> None:
        self._pages = pages
        self._size = body_size
        self._hyphens = hyphens
        self._marked = -1
        self._list_edges: list[float] = []

    def blocks(self, parts: list[Line | Grid]) -> list[Block]:
        groups = paragraphs.grouped(parts)
        headings = (
            group for group in groups if isinstance(group, list) and self._is_heading(group)
        )
        sizes = sorted({round(group[0].size) for group in headings}, reverse=True)
        levels = {size: level for level, size in enumerate(sizes, 1)}
        return [self._block(group, levels) for group in groups]

    def _block(self, group: list[Line] | Grid, levels: dict[int, int]) -> Block:
        if isinstance(group, Grid):
            rows = (tuple((Paragraph(self._content(cell)),) for cell in row) for row in group.rows)
            return Table(tuple(rows))
        first = group[0]
        if self._is_heading(group):
            self._list_edges.clear()
            return Heading(self._content(group), levels[round(first.size)])
        label = None if first.fixed_pitch else LABEL.match(first.text)
        if label and (rest := first.text[label.end() :].lstrip()):
            content = self._content([replace(first, text=rest), *group[1:]])
            return Item(content, BULLET if label["bullet"] else label[0], self._depth(first))
        self._list_edges.clear()
        return Paragraph(self._content(group))

    def _is_heading(self, group: list[Line]) -> bool:
        first, last = group[0], group[-1]
        label = LABEL.match(first.text)
        if len(group) > 3 or (label and label["bullet"]) or not _LETTER.search(first.text):
            return False
        words = sum(line.text.count(" ") + 1 for line in group)
        if first.size >= _LARGER * self._size:
            return words <= _LARGE_HEADING_WORDS and (first.bold or last.text[-1] not in ".,;")
        bold = all(line.bold for line in group) and first.size >= 0.97 * self._size
        return bold and words <= _BOLD_HEADING_WORDS and last.text[-1] not in ".,;:"

    def _depth(self, line: Line) -> int:
        edges = self._list_edges
        # A jump of many ems is the list going on in the next column.
        if edges and abs(line.left - edges[-1]) > 12 * line.size:
            edges.clear()
        while edges and edges[-1] > line.left - 0.8 * line.size:
            edges.pop()
        edges.append(line.left)
        return len(edges) - 1

    def _content(self, lines: list[Line]) -> tuple[Inline, ...]:
        content: list[Inline] = []
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            if line.page > self._marked:
                self._marked = line.page
                content.append(Mark(line.page))
            text = line.text
            if following and line.short and not paragraphs.runs_on(line, following):
                text += "\n"
            elif following:
                text = self._hyphens.ending(text, following.text)
            content += footnotes.with_citations(text, self._pages[line.page])
        return tuple(content)
