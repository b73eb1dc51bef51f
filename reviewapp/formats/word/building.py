"""A new Word file from `content` blocks."""

from collections.abc import Iterable
from itertools import count

from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.word import styles
from reviewapp.formats.word.content import (
    Block,
    Content,
    Heading,
    Item,
    Note,
    Paragraph,
    Table,
    Text,
)
from reviewapp.formats.word.elements import element as e
from reviewapp.formats.word.elements import run
from reviewapp.formats.word.package import RELATIONSHIPS, Editable

# Others, such as file: and ms-word:, would let a click on a document's link start something.
_SAFE_LINKS = ("http://", "https://", "mailto:")
_DEEPEST = 8  # Word's lists have nine levels.
_WORD_2013 = 15  # Anything lower opens in compatibility mode.


def build(blocks: Iterable[Block]) -> bytes:
    return _Builder().build(blocks)


def formatting(text: Text, *, is_link: bool = False) -> Element:
    mono = styles.MONOSPACE
    return e(
        "rPr",
        e("rStyle", val="Hyperlink") if is_link else None,
        e("rFonts", ascii=mono, hAnsi=mono) if text.code else None,
        e("b") if text.bold else None,
        e("i") if text.italic else None,
        e("strike") if text.struck else None,
        e("color", val=text.colour) if text.colour else None,
    )


def table(rows: list[list[Element]]) -> Element:
    """From one paragraph for each cell. The first row is repeated on every page."""
    columns = max(map(len, rows))
    made = e("tbl", styles.table_properties())
    made.append(
        e("tblGrid", *(e("gridCol", w=styles.TEXT_WIDTH // columns) for _ in range(columns)))
    )
    for index, row in enumerate(rows):
        line = e("tr", None if index else e("trPr", e("tblHeader")))
        for paragraph in row + [e("p") for _ in range(columns - len(row))]:
            shading = None if index else e("tcPr", e("shd", val="clear", fill="E9EDF2"))
            line.append(e("tc", shading, paragraph))
        made.append(line)
    return made


class _Builder:
    def __init__(self) -> None:
        self._package = Editable.blank()
        self._list_ids, self._note_ids = count(1), count(1)
        # By depth: the list's id, and the number and delimiter that would continue it.
        self._lists: dict[int, tuple[int, tuple[int | None, str]]] = {}
        self._instances: list[Element] = []

    def build(self, blocks: Iterable[Block]) -> bytes:
        package, body = self._package, e("body")
        package.ensure("styles").extend(styles.definitions())
        word = "http://schemas.microsoft.com/office/word"
        mode = e("compatSetting", name="compatibilityMode", uri=word, val=_WORD_2013)
        package.ensure("settings").append(e("compat", mode))
        for block in blocks:
            body.extend(self._block(block))
        body.append(styles.page())
        package.document.append(body)
        if self._instances:
            package.ensure("numbering").extend(self._instances)
        return package.save()

    def _block(self, block: Block) -> list[Element]:
        if isinstance(block, Table):
            # Word joins two tables that touch.
            gap = e("p", e("pPr", e("spacing", after=0)))
            return [self._table(block), gap] if any(block.rows) else []
        if isinstance(block, Heading):
            properties = [e("pStyle", val=f"Heading{min(max(block.level, 1), 6)}")]
        elif isinstance(block, Item):
            properties = [e("pStyle", val="ListParagraph"), self._numbered(block)]
        else:
            properties = _plain(block)
        return [e("p", e("pPr", *properties), *self._runs(block.content, self._package.document))]

    def _table(self, block: Table) -> Element:
        alignments = dict(enumerate(block.alignments))

        def cell(content: Content, column: int) -> Element:
            side = e("jc", val=alignments[column]) if alignments.get(column) else None
            properties = e("pPr", e("pStyle", val="TableText"), side)
            return e("p", properties, *self._runs(content, self._package.document))

        return table([[cell(each, n) for n, each in enumerate(row)] for row in block.rows])

    def _numbered(self, item: Item) -> Element:
        depth = min(item.depth, _DEEPEST)
        self._lists = {level: each for level, each in self._lists.items() if level <= depth}
        key, expected = self._lists.get(depth, (0, None))
        if expected != (item.number, item.label or item.delimiter):
            key = self._new_list(item, depth)
        following = None if item.number is None else item.number + 1
        self._lists[depth] = key, (following, item.label or item.delimiter)
        return e("numPr", e("ilvl", val=depth), e("numId", val=key))

    def _new_list(self, item: Item, depth: int) -> int:
        key, bullet = next(self._list_ids), item.number is None and not item.label
        levels = (
            e(
                "lvl",
                e("start", val=item.number if level == depth and item.number is not None else 1),
                e("numFmt", val="bullet" if bullet else "decimal"),
                e("lvlText", val="•" if bullet else item.label or f"%{level + 1}{item.delimiter}"),
                e("pPr", e("ind", left=styles.INDENT * (level + 1), hanging=styles.INDENT)),
                ilvl=level,
            )
            for level in range(depth + 1)
        )
        self._package.ensure("numbering").append(e("abstractNum", *levels, abstractNumId=key))
        self._instances.append(e("num", e("abstractNumId", val=key), numId=key))
        return key

    def _runs(self, content: Content, part: Element) -> list[Element]:
        return [self._note(p) if isinstance(p, Note) else self._text(p, part) for p in content]

    def _text(self, text: Text, part: Element) -> Element:
        if not text.link.lower().startswith(_SAFE_LINKS):
            return run(text.text, formatting(text))
        link = e("hyperlink", run(text.text, formatting(text, is_link=True)))
        key = self._package.relate(part, "hyperlink", text.link, external=True)
        link.set(f"{{{RELATIONSHIPS}}}id", key)
        return link

    def _note(self, note: Note) -> Element:
        notes, key = self._package.ensure("footnotes"), next(self._note_ids)
        if key == 1:
            lines = {-1: "separator", 0: "continuationSeparator"}
            for n, kind in lines.items():
                notes.append(e("footnote", e("p", e("r", e(kind))), type=kind, id=n))
            named = e("footnotePr", *(e("footnote", id=n) for n in lines))
            self._package.ensure("settings").insert(0, named)
        opening = e("pPr", e("pStyle", val="FootnoteText")), _raised(e("footnoteRef")), run(" ")
        notes.append(e("footnote", e("p", *opening, *self._runs(note.content, notes)), id=key))
        return _raised(e("footnoteReference", id=key))


def _plain(block: Paragraph) -> list[Element]:
    if block.style == "Rule":
        return [e("pBdr", e("bottom", val="single", sz=6, space=1, color="auto"))]
    style = [e("pStyle", val=block.style)] if block.style else []
    return style + ([e("ind", left=styles.INDENT * block.depth)] if block.depth else [])


def _raised(mark: Element) -> Element:
    return e("r", e("rPr", e("rStyle", val="FootnoteReference")), mark)
