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
    # Further down it may start the next row, unless it plainly goes on a double-spaced sentence.
    close = 0 < line.baseline - last.baseline < (2.8 if line.text[0].islower() else 1.6) * line.size
    return close and last.overlaps(line) and all(each.right < line.left for each in row[-2])


def _first_cell(rows: list[_Row], line: Line) -> int:
    """How many of the latest lone lines make a cell to the left of this line."""
    for height, row in enumerate(reversed(rows[-_TALLEST_CELL:]), 1):
        first = row[0][0]
        if len(row) > 1 or first.right >= line.left:
            break
        if first.is_level_with(line):
            return _with_upper_half(rows, height)
        if first.baseline < line.baseline:
            break
    return 0


def _with_upper_half(rows: list[_Row], height: int) -> int:
    """A neighbour that is centred on the cell is level with its middle line, not its first."""
    whole = rows[1 - 2 * height :] if height > 1 else []
    if len(whole) != 2 * height - 1 or any(len(row) > 1 for row in whole):
        return height
    lines = [row[0][0] for row in whole]
    drops = [below.baseline - above.baseline for above, below in pairwise(lines)]
    narrow = (
        max(line.right for line in lines)
        < max(line.right for line in lines[-height:]) + 3 * lines[0].size
    )
    return len(whole) if narrow and max(drops) - min(drops) < _ALIGNED else height


def _is_tabular(row: _Row) -> bool:
    if not 1 < len(row) <= _MOST_COLUMNS or all(cell[0].fixed_pitch for cell in row):
        return False
    labelled = LABEL.fullmatch(row[0][0].text)
    if labelled and (len(row) == 2 or labelled["bullet"]):
        return False
    return all(len(cell) <= _TALLEST_CELL for cell in row) and not _is_justified(row)


def _is_justified(row: _Row) -> bool:
    """A line stretched to fill a narrow column: single words, evenly spread."""
    words = [line for cell in row for line in cell]
    if any(" " in word.text for word in words) or not words[0].is_level_with(words[-1]):
        return False
    gaps = [after.left - before.right for before, after in pairwise(words)]
    lower_case = sum(word.text.islower() for word in words)
    even = max(gaps) - min(gaps) < _ALIGNED and (len(gaps) > 1 or gaps[0] < 2 * words[0].size)
    return even and lower_case * 2 >= len(words)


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
    left, right = _reach(below[1])
    for other_left, other_right in map(_reach, above[1:]):
        shifts = [left - other_left, (left + right - other_left - other_right) / 2]
        # Every justified line ends at the same place, so the last cell's end proves nothing.
        shifts += [right - other_right] if len(below) > 2 else []
        if min(map(abs, shifts)) < _ALIGNED:
            return True
    # No justified line has a gap this wide.
    return all(_reach(row[1])[0] - _reach(row[0])[1] > 3 * row[0][0].size for row in (above, below))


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
