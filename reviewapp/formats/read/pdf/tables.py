"""Tables, recognised as rows of cells that line up."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby, pairwise

from reviewapp.formats.read.pdf.lines import LABEL, Grid, Line

_Row = list[list[Line]]
# More lines than this beside others are a column of the page.
_TALLEST_CELL = 12
# In points. Cells of one column share an edge or a centre this closely; gaps in prose don't.
_ALIGNED = 1.5
_MOST_COLUMNS = 63


def found(lines: list[Line]) -> list[Line | Grid]:
    """The lines, with each table gathered and the other pieces of one baseline joined."""
    parts: list[Line | Grid] = []
    for tabular, group in groupby(_rows(lines), _is_tabular):
        rows = list(group)
        if tabular and (grid := _grid(rows)):
            parts.append(grid)
        else:
            parts += _joined([line for row in rows for cell in row for line in cell])
    return parts


def _rows(lines: list[Line]) -> list[_Row]:
    rows: list[_Row] = []
    for line in lines:
        row = rows[-1] if rows else []
        if len(row) > 1 and _is_beside(row[-1], line):
            row.append([line])
        elif len(row) > 1 and _is_under(row, line):
            row[-1].append(line)
        elif height := _first_cell(rows, line):
            rows[-height:] = [[[each[0][0] for each in rows[-height:]], [line]]]
        else:
            rows.append([[line]])
    return rows


def _is_beside(cell: list[Line], line: Line) -> bool:
    within = cell[0].baseline - 3 * line.size < line.baseline < cell[-1].baseline + line.size / 2
    return within and len(cell) <= _TALLEST_CELL and all(each.right < line.left for each in cell)


def _is_under(row: _Row, line: Line) -> bool:
    last = row[-1][-1]
    close = 0 < line.baseline - last.baseline < 1.6 * line.size
    return close and last.overlaps(line) and all(each.right < line.left for each in row[-2])


def _first_cell(rows: list[_Row], line: Line) -> int:
    """How many of the latest lone lines make a cell to the left of this line."""
    for height, row in enumerate(reversed(rows[-_TALLEST_CELL:]), 1):
        first = row[0][0]
        if len(row) > 1 or first.right >= line.left:
            break
        if first.is_level_with(line):
            return height
        if first.baseline < line.baseline:
            break
    return 0


def _is_tabular(row: _Row) -> bool:
    if not 1 < len(row) <= _MOST_COLUMNS or all(cell[0].fixed_pitch for cell in row):
        return False
    labelled = LABEL.fullmatch(row[0][0].text)
    if labelled and (len(row) == 2 or labelled["bullet"]):
        return False
    return all(len(cell) <= _TALLEST_CELL for cell in row)


def _grid(rows: list[_Row]) -> Grid | None:
    width = max(map(len, rows))
    columns = _columns([row for row in rows if len(row) == width])
    if len(columns) != width or not any(_line_up(*pair) for pair in pairwise(rows)):
        return None
    placed = []
    for row in rows:
        cells: _Row = [[] for _ in columns]
        for cell in row:
            left = min(line.left for line in cell)
            cells[next((n for n, edge in enumerate(columns) if left < edge), -1)] += cell
        placed.append(cells)
    return Grid(placed)


def _columns(rows: list[_Row]) -> list[float]:
    """The right edge of each band that the cells cover."""
    edges: list[float] = []
    cells = (cell for row in rows for cell in row)
    for left, right in sorted(map(_reach, cells)):
        if edges and left <= edges[-1]:
            edges[-1] = max(edges[-1], right)
        else:
            edges.append(right)
    return edges


def _reach(cell: list[Line]) -> tuple[float, float]:
    return min(line.left for line in cell), max(line.right for line in cell)


def _line_up(above: _Row, below: _Row) -> bool:
    for upper, lower in zip(_inner_edges(above), _inner_edges(below), strict=False):
        if abs(upper - lower) < _ALIGNED:
            return True
    # No justified line has a gap this wide.
    return all(_reach(row[1])[0] - _reach(row[0])[1] > 3 * row[0][0].size for row in (above, below))


def _inner_edges(row: _Row) -> tuple[float, ...]:
    left, right = _reach(row[1])
    return left, (left + right) / 2, *([right] if len(row) > 2 else [])


def _joined(lines: list[Line]) -> Iterator[Line]:
    pieces: list[Line] = []
    for line in lines:
        if pieces and not pieces[-1].is_level_with(line):
            yield _whole(pieces)
            pieces = []
        pieces.append(line)
    if pieces:
        yield _whole(pieces)


def _whole(pieces: list[Line]) -> Line:
    if len(pieces) == 1:
        return pieces[0]
    return replace(
        max(pieces, key=lambda piece: len(piece.text)),
        text=" ".join(piece.text for piece in pieces),
        left=min(piece.left for piece in pieces),
        right=max(piece.right for piece in pieces),
    )
