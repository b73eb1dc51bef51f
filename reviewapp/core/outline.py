"""The headings and numbered clauses of a Markdown or plain text."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from reviewapp.core.claims import Span
from reviewapp.core.code_spans import without_code
from reviewapp.core.markup import HIDDEN, Line, lines, unmarked
from reviewapp.core.numbering import ATTACHMENTS, kind_of, steps
from reviewapp.core.outline_lines import Form, Opening, openings
from reviewapp.core.sentences import blocks, split

# Deeper nesting is a fault of conversion, and following it would cost more than linear time.
_DEEPEST = 12
_AS_SPACES = str.maketrans(dict.fromkeys(HIDDEN + "\r\n\t\u00a0\u2009\u202f", " "))


@dataclass(frozen=True, eq=False)
class Part:
    """A heading, clause or list item. In "Annex B: Fees", `word` is "Annex" and `number` "B"."""

    start: int
    form: Form
    word: str
    number: str
    title: str
    parent: "Part | None"

    def lineage(self) -> Iterator["Part"]:
        """This part, then each that encloses it."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent

    @property
    def address(self) -> str:
        if self.form is Form.ITEM:
            return self._item_address()
        title = next((part.title for part in self.lineage() if part.title), "")
        return " ".join(filter(None, [self.word, self.number, title]))

    def _item_address(self) -> str:
        items = [part for part in self.lineage() if part.form is Form.ITEM][::-1]
        number = ".".join(item.number for item in items).replace(".(", "(")
        around = items[0].parent
        if around and around.number and number.startswith("("):
            return around.address.replace(around.number, around.number + number, 1)
        if around:
            return f"{around.address}, item {number}"
        return f"{number} {next((item.title for item in items[::-1] if item.title), '')}".strip()


class Outline:
    """`prose` is `text` with its code masked, offset for offset. `parts` are in reading order."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.prose = without_code(text)
        self._starts: list[int] = []
        self._innermost: list[Part | None] = []
        self.parts = tuple(self._read())

    @cached_property
    def blocks(self) -> list[Line]:
        """Paragraphs, list items, headings and table rows."""
        return list(blocks(lines(self.prose)))

    @cached_property
    def plain(self) -> str:
        """`prose` with spaces for its Markdown marks, and a line for each block or table cell.

        Offsets still hold, and a phrase reads the same however it is wrapped or emphasised.
        """
        flat = list(unmarked(self.prose).translate(_AS_SPACES))
        for block in self.blocks:
            if block.end < len(flat):
                flat[block.end] = "\n"
            if block.kind == "row":
                for at in range(block.start, block.end):
                    flat[at] = "\n" if self.prose[at] == "|" else flat[at]
        return "".join(flat)

    @cached_property
    def sentences(self) -> list[Span]:
        """The sentences of paragraphs and list items."""
        running = (block for block in self.blocks if block.kind in ("text", "item"))
        return [span for block in running for span in split(self.prose, block)]

    def attachment_at(self, offset: int) -> Part | None:
        """The annex, schedule or exhibit that an offset is in."""
        part = self.part_at(offset)
        around = part.lineage() if part else ()
        return next((each for each in around if kind_of(each.word) in ATTACHMENTS), None)

    def part_at(self, offset: int) -> Part | None:
        index = bisect_right(self._starts, offset)
        return self._innermost[index - 1] if index else None

    def address(self, offset: int) -> str:
        """Where a reader would say the offset is, as in "4.2 Fees". Empty before the first part."""
        part = self.part_at(offset)
        return part.address if part else ""

    def _read(self) -> Iterator[Part]:
        around: list[tuple[Opening, Part]] = []
        for found in openings(self.text, self.prose):
            if isinstance(found, int):
                around = [each for each in around if each[0].form is not Form.ITEM]
            else:
                while around and (len(around) == _DEEPEST or not _encloses(around[-1][0], found)):
                    around.pop()
                parent = around[-1][1] if around else None
                part = Part(found.start, found.form, found.word, found.number, found.title, parent)
                around.append((found, part))
                yield part
            self._starts.append(found if isinstance(found, int) else found.start)
            self._innermost.append(around[-1][1] if around else None)


def _encloses(outer: Opening, inner: Opening) -> bool:
    if outer.form is Form.ITEM and inner.form is Form.CLAUSE:
        # "4. Fees" reads as a list item until "4.1" follows it.
        return steps(inner.number)[:-1] == steps(outer.number)
    return (outer.form, outer.depth) < (inner.form, inner.depth)
