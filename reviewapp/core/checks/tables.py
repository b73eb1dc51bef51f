"""Reads the tables of a text, and the amounts in their cells."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import groupby

from reviewapp.core import lazy
from reviewapp.core.checks.patterns import folded, phrases
from reviewapp.core.claims import Span
from reviewapp.core.markup import Line
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

_AMOUNT = lazy.pattern(
    r"(?P<open>\()?(?P<minus>[-−–] ?)?(?P<before>[A-Z]{0,3}[$£€¥]?) ?(?P<late>[-−–])?"
    r"(?P<digits>\d[\d.,'’ ]{0,24}(?<=\d))(?:[.,][-–])? ?(?P<after>[%€$£]|[^\W\d]{1,8}\.?)? ?\)?"
)
_NOTHING = r"[-–—]?|n/?a|nil|none|free|included|inkl\.|inclus|incluido|gratuit|kostenlos"
# A year ends a row of headings, not of amounts.
_LAST_AMOUNT = (
    r"(?<=\s)(?!(?:19|20)\d\d ?\Z)[-−]?[$£€¥]?\d[\d.,]{0,20}(?<=\d)(?:\x20\d{3}(?:,\d\d)?)?"
    r"(?: ?(?:[%€]|euros?|EUR))? ?\Z"
)
_LONGEST_ROW = 200
_SHAPES = {
    ".": lazy.pattern(r"(?:\d{1,3}(?:[,'’ ]\d{2,3})*[,'’ ]\d{3}|\d+)(?:\.\d+)?"),
    ",": lazy.pattern(r"(?:\d{1,3}(?:[.'’ ]\d{3})+|\d+)(?:,\d+)?"),
}


@dataclass(frozen=True)
class Cell:
    words: str
    span: Span


@dataclass(frozen=True)
class Table:
    head: list[str]
    rows: list[list[Cell]]
    # Whether the text around it says that its figures are rounded.
    rounded: bool

    @property
    def name(self) -> str:
        """Headings are reworded and lost in conversion. The first row mostly stays."""
        return label_of(self.rows[0])


def label_of(row: list[Cell]) -> str:
    """A row's first word, which is the same whether or not its cells can be told apart."""
    word = re.search(r"[^\W\d_]+", row[0].words)
    return folded(word[0] if word else row[0].words)


@dataclass(frozen=True)
class Amounts:
    """Cells read with one decimal mark."""

    values: list[Decimal]
    unit: str
    mark: str

    @property
    def step(self) -> Decimal:
        """The coarsest last digit among them, which is as far as rounding can have moved one."""
        places = (int(value.as_tuple().exponent) for value in self.values if value)
        return Decimal(10) ** max(places, default=0)

    def show(self, value: Decimal) -> str:
        written = f"{value:,f}"
        written = written.translate(str.maketrans(",.", ".,")) if self.mark == "," else written
        return written + "%" * (self.unit == "%")


def tables(outline: Outline) -> Iterator[Table]:
    """Pipe tables, lists whose items all read "label: amount", and lines that end in amounts."""
    yield from _loose_tables(outline)
    for kind, group in groupby(outline.blocks, lambda block: block.kind):
        if kind == "row":
            for run in _unbroken(list(group), outline.prose):
                head, *rows = (_cells(block, outline) for block in run)
                # A row with fewer cells has merged ones, so its columns can't be told.
                if rows and all(len(row) == len(head) for row in rows):
                    yield Table([cell.words for cell in head], rows, _rounded(run, outline))
        elif kind == "item":
            run = list(group)
            rows = [_labelled(block, outline) for block in run]
            if all(rows):
                yield Table(["", ""], rows, _rounded(run, outline))


def _loose_tables(outline: Outline) -> Iterator[Table]:
    """A PDF may give a table back as lines, and that must not pass for a corrected total."""
    read = ((block, _loose_row(block, outline)) for block in outline.blocks)
    for is_row, group in groupby(read, lambda each: bool(each[1])):
        run = list(group)
        if is_row and len(run) > 2:
            rounded = _rounded([block for block, _ in run], outline)
            yield Table(["", ""], [row for _, row in run], rounded)


def _loose_row(block: Line, outline: Outline) -> list[Cell]:
    if block.kind not in ("text", "heading") or block.end - block.body > _LONGEST_ROW:
        return []
    amount = phrases(_LAST_AMOUNT).search(outline.plain, block.body, block.end)
    if not amount:
        return []
    return [_cell(block.body, amount.start(), outline), _cell(*amount.span(), outline)]


def _unbroken(rows: list[Line], prose: str) -> Iterator[list[Line]]:
    run = rows[:1]
    for row in rows[1:]:
        if re.search(r"\n\s*?\n", prose[run[-1].end : row.start + 1][:200]):
            yield run
            run = []
        run.append(row)
    yield run


def _rounded(run: list[Line], outline: Outline) -> bool:
    around = outline.plain[max(0, run[0].start - 300) : run[-1].end + 300]
    hints = (
        r"\b(?:round(?:ed|ing)|\w{0,4}rundet|rundung|arrondi|redonde|thousands|millions|tsd|mio)"
    )
    return bool(phrases(rf"{hints}|[£$€'’]000|[£$€][mk]\b").search(around))


def _cells(row: Line, outline: Outline) -> list[Cell]:
    line = outline.prose[row.body : row.end]
    bars = [row.body + bar.start() for bar in re.finditer(r"(?<!\\)\|", line)]
    starts, ends = [row.body, *(bar + 1 for bar in bars)], [*bars, row.end]
    spans = list(zip(starts, ends, strict=True))
    inner = spans[line.startswith("|") : len(spans) - line.endswith("|")]
    return [_cell(start, end, outline) for start, end in inner]


def _labelled(item: Line, outline: Outline) -> list[Cell]:
    colon = outline.plain.rfind(":", item.body, item.end)
    if colon < 0:
        return []
    return [_cell(item.body, colon, outline), _cell(colon + 1, item.end, outline)]


def _cell(start: int, end: int, outline: Outline) -> Cell:
    words = outline.plain[start:end]
    first = start + len(words) - len(words.lstrip())
    shown = re.sub(r"\[\^\w{1,8}\]", "", spaced(words)).strip()
    return Cell(shown, (first, max(first, start + len(words.rstrip()))))


def readings(cells: Sequence[Cell]) -> list[Amounts]:
    """One for each decimal mark that fits all cells. None if any is no amount, or units differ."""
    matches = [_AMOUNT.fullmatch(cell.words) for cell in cells]
    for cell, match in zip(cells, matches, strict=True):
        if not match and not phrases(_NOTHING).fullmatch(cell.words):
            return []
    amounts = [match for match in matches if match]
    units = {(each["before"] + (each["after"] or "")).lower().rstrip("s.") for each in amounts}
    if not amounts or len(units - {""}) > 1:
        return []
    return [
        Amounts([_value(match, mark) for match in matches], max(units), mark)
        for mark, shape in sorted(_SHAPES.items(), key=lambda each: _decimals(amounts, each[0]))
        if all(shape.fullmatch(match["digits"]) for match in amounts)
    ]


def _decimals(amounts: list[re.Match[str]], mark: str) -> bool:
    """ "1,200" is more often twelve hundred than one and a fifth, so that reading comes first."""
    return any(mark in match["digits"] for match in amounts)


def _value(match: re.Match[str] | None, mark: str) -> Decimal:
    if not match:
        return Decimal(0)
    value = Decimal(re.sub(rf"[^\d{mark}]", "", match["digits"]).replace(",", "."))
    return -value if match["open"] or match["minus"] or match["late"] else value
