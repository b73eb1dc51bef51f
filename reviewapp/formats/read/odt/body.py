"""The walk over an OpenDocument file's paragraphs, lists, tables, frames and notes."""

from collections.abc import Iterator
from dataclasses import replace

from reviewapp.formats.read.blocks import (
    BULLET,
    Block,
    Cell,
    Footnote,
    Inline,
    Table,
    block_of,
    raised,
)
from reviewapp.formats.read.numerals import whole
from reviewapp.formats.read.odt.numbering import Numbering, Place
from reviewapp.formats.read.odt.styles import DRAW, OFFICE, TABLE, TEXT, Look, Styles, words
from reviewapp.formats.read.omissions import Omitted
from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.read.sizes import WordCount

_PARAGRAPHS = (TEXT + "p", TEXT + "h")
_CHARACTERS = {TEXT + "s": " ", TEXT + "tab": " ", TEXT + "line-break": "\n"}
_SKIPPED = {TEXT + "number", TEXT + "ruby-text", TEXT + "script", OFFICE + "binary-data"}
_GRAPHICS = {DRAW + "image": "picture", DRAW + "plugin": "embedded object"} | {
    DRAW + name: "embedded object" for name in ("object", "object-ole", "applet", "floating-frame")
}
# Spreadsheets repeat a cell or row thousands of times to fill the sheet. No prose table does.
_MOST_REPEATS = 63


class Body:
    def __init__(self, styles: Styles) -> None:
        self.omitted = Omitted(margins=styles.has_margins)
        self._styles = styles
        self._numbering = Numbering(styles)
        self._words = WordCount()

    def story(self, parent: Element) -> tuple[Block, ...]:
        return tuple(block for node in parent for block in self._blocks(node, None))

    def _blocks(self, node: Element, place: Place | None) -> Iterator[Block]:
        tag = str(node.tag)
        if tag in _PARAGRAPHS:
            yield from self._paragraph(node, place)
        elif tag == TEXT + "list":
            inner = self._numbering.enter(node, place)
            for item in node:
                yield from self._item(item, inner)
        elif tag == TEXT + "numbered-paragraph":
            name, style = node.get(TEXT + "list-id", ""), node.get(TEXT + "style-name")
            level = whole(node.get(TEXT + "level"), 1) or 1
            yield from self._item(node, self._numbering.outside_a_list(name, style, level))
        elif tag == TABLE + "table":
            yield Table(tuple(self._rows(node)))
        elif not self._is_left_out(node):
            yield from self.story(node)

    def _is_left_out(self, node: Element) -> bool:
        tag = str(node.tag)
        if tag == TEXT + "tracked-changes":
            # Deleted text is kept here, and only a mark of it in the body.
            self.omitted.tracked |= len(node) > 0
        elif _is_hidden_section(node):
            self.omitted.hidden |= bool(words(node))
        elif tag == OFFICE + "annotation":
            self.omitted.comments += 1
        elif tag in _GRAPHICS:
            self._graphic(node)
        else:
            return tag.endswith("-source")
        return True

    def _graphic(self, node: Element) -> None:
        # A frame's later children are stand-ins for its first.
        if node.getprevious() is None:
            formula = next(node.iter("{*}math"), None) is not None
            self.omitted.unread["equation" if formula else _GRAPHICS[str(node.tag)]] += 1

    def _item(self, item: Element, place: Place) -> Iterator[Block]:
        place = replace(place, style=item.get(TEXT + "style-override", place.style))
        numbered = item.tag != TEXT + "list-header"
        for node in item:
            if numbered and node.tag in _PARAGRAPHS:
                yield from self._paragraph(node, place, item)
            else:
                yield from self._blocks(node, place)
            numbered &= node.tag in (TEXT + "number", TEXT + "soft-page-break")

    def _paragraph(
        self, node: Element, place: Place | None, item: Element | None = None
    ) -> Iterator[Block]:
        """`item` is the list item whose number this paragraph carries."""
        look = self._styles.look(node, "paragraph", Look())
        if any(map(_is_hiding, node.iterchildren(TEXT + "hidden-paragraph"))):
            self.omitted.hidden = True
            return
        shapes: list[Element] = []
        content = list(self._inline(node, look, shapes))
        text = "".join(piece for piece in content if isinstance(piece, str))
        self._words.add(text)
        level, label = look.level, ""
        if node.tag == TEXT + "h":
            level = whole(node.get(TEXT + "outline-level"), 1) or 1
        if look.hidden and not text.strip():
            return
        if place and item is not None:
            place = replace(place, style=place.style or look.list_style)
            label = self._numbering.advance(place, item.get(TEXT + "start-value"))
        elif node.tag == TEXT + "h" and not place:
            label = self._heading_number(node, look, level)
        yield block_of(content, level, label, place.level - 1 if place else 0)
        for shape in shapes:
            yield from self._blocks(shape, None)

    def _heading_number(self, node: Element, look: Look, level: int) -> str:
        outline = self._styles.outline
        if look.list_style not in (None, outline) or node.get(TEXT + "is-list-header") == "true":
            return ""
        restarts = node.get(TEXT + "restart-numbering") == "true"
        start = node.get(TEXT + "start-value", "1") if restarts else None
        label = self._numbering.advance(self._numbering.outside_a_list("#", outline, level), start)
        return "" if label == BULLET else label

    def _inline(self, parent: Element, look: Look, shapes: list[Element]) -> Iterator[Inline]:
        yield self._text(parent.text, look)
        for node in parent:
            tag = str(node.tag)
            if tag in _CHARACTERS:
                yield "" if look.hidden else _CHARACTERS[tag]
            elif tag == TEXT + "note":
                for body in () if look.hidden else node.iterchildren(TEXT + "note-body"):
                    yield Footnote(self.story(body))
            elif tag.startswith(DRAW) or tag == OFFICE + "annotation":
                shapes.append(node)
            elif tag == TEXT + "hidden-text" and _is_hiding(node):
                self.omitted.hidden = True
            elif tag not in _SKIPPED:
                yield from self._inline(node, self._styles.look(node, "text", look), shapes)
            yield self._text(node.tail, look)

    def _text(self, text: str | None, look: Look) -> str:
        if text and text.strip():
            self.omitted.hidden |= look.hidden
            self.omitted.struck |= look.struck and not look.hidden
            self.omitted.faint |= look.tiny and not look.hidden
        if not text or look.hidden:
            return ""
        return raised(text.replace("\n", " ")) if look.raised else text.replace("\n", " ")

    def _rows(self, parent: Element) -> Iterator[tuple[Cell, ...]]:
        for node in parent:
            if node.tag != TABLE + "table-row":
                yield from self._rows(node)
                continue
            cells: list[Cell] = []
            for cell in node.iterchildren(TABLE + "table-cell", TABLE + "covered-table-cell"):
                content = self.story(cell) if cell.tag == TABLE + "table-cell" else ()
                cells += [content] * _repeats(cell, "columns")
            yield from [tuple(cells)] * _repeats(node, "rows")


def _repeats(node: Element, what: str) -> int:
    return min(whole(node.get(f"{TABLE}number-{what}-repeated"), 1) or 1, _MOST_REPEATS)


def _is_hiding(field: Element) -> bool:
    return field.get(TEXT + "is-hidden") == "true"


def _is_hidden_section(node: Element) -> bool:
    return node.tag == TEXT + "section" and (
        node.get(TEXT + "display") == "none" or _is_hiding(node)
    )
