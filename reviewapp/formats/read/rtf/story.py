"""Gathers paragraphs, cells and rows as the marks that end them arrive."""

from bisect import bisect_left
from dataclasses import dataclass, field

from reviewapp.formats.read.blocks import Block, Cell, Inline, Table, block_of

# In twentieths of a point. Rows disagree by a few about where one column ends.
_SAME_EDGE = 40
# Word's own limit. With more edges than this, the rows don't share a grid.
_COLUMNS = 63


@dataclass
class Story:
    """The body, a note or a text box."""

    content: list[Inline] = field(default_factory=list)
    label: str = ""
    boxes: list[Block] = field(default_factory=list)
    edges: list[int] = field(default_factory=list)
    """Where each cell of the current row ends."""
    covered: set[int] = field(default_factory=set)
    _blocks: list[Block] = field(default_factory=list)
    _cell: list[Block] = field(default_factory=list)
    _cells: list[Cell] = field(default_factory=list)
    _rows: list[tuple[list[Cell], list[int]]] = field(default_factory=list)

    def end_paragraph(self, level: int | None, depth: int, in_table: bool) -> None:
        if not in_table:
            self._end_table()
        blocks = self._cell if in_table else self._blocks
        if self.content or self.label:
            blocks.append(block_of(self.content, level, self.label, depth))
        blocks += self.boxes
        self.content, self.label, self.boxes = [], "", []

    def end_cell(self) -> None:
        self._cells.append(tuple(self._cell))
        self._cell = []

    def end_row(self) -> None:
        cells = [() if n in self.covered else cell for n, cell in enumerate(self._cells)]
        self._rows.append((cells, self.edges[: len(cells)]))
        self._cells = []

    def finished(self) -> tuple[Block, ...]:
        self.end_paragraph(None, 0, False)
        return tuple(self._blocks)

    def _end_table(self) -> None:
        if self._cells:
            self.end_row()
        if self._rows:
            grid: list[int] = []
            for edge in sorted({edge for _, edges in self._rows for edge in edges}):
                if not grid or edge - grid[-1] > _SAME_EDGE:
                    grid.append(edge)
            self._blocks.append(Table(tuple(_spread(*row, grid) for row in self._rows)))
        self._blocks += self._cell
        self._rows, self._cell = [], []


def _spread(cells: list[Cell], edges: list[int], grid: list[int]) -> tuple[Cell, ...]:
    """A merged cell is only a wide one, so the other rows' edges tell what it covers."""
    if len(edges) != len(cells) or len(grid) > _COLUMNS:
        return tuple(cells)
    row: list[Cell] = []
    for cell, edge in zip(cells, edges, strict=True):
        row.append(cell)
        row += [()] * (bisect_left(grid, edge - _SAME_EDGE) + 1 - len(row))
    return tuple(row)
