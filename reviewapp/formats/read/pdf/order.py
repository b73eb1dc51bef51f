"""Reading order. The order of drawing is trusted, except where the layout contradicts it."""

from collections import Counter
from dataclasses import dataclass
from itertools import groupby, pairwise

from reviewapp.formats.read.pdf import tables
from reviewapp.formats.read.pdf.lines import RIGHT_TO_LEFT, Grid, Line, ends_sentence

# Fewer lines side by side than this, or fewer words in them, could as well be a table.
_COLUMN_LINES = 4
_COLUMN_WORDS = 4
# Sorting compares every two areas, and a page with more is a map or a form, not columns.
_MOST_AREAS = 150
_MOST_COLUMNS = 6
# How many lines each way show where a column's edges are.
_NEIGHBOURS = 4


@dataclass(eq=False)
class _Area:
    """Text drawn in one sweep down the page."""

    parts: list[Line | Grid]

    def __post_init__(self) -> None:
        self.lines = [line for part in self.parts for line in _lines(part)]
        self.left = min(line.left for line in self.lines)
        self.right = max(line.right for line in self.lines)
        self.top = min(line.baseline - line.size / 2 for line in self.lines)
        self.bottom = max(line.baseline for line in self.lines)

    def precedes(self, other: "_Area", leftwards: bool) -> bool:
        if self.left < other.right and other.left < self.right:
            return self.bottom < other.top
        columns = min(len(self.lines), len(other.lines)) >= _COLUMN_LINES
        beside = self.top < other.bottom and other.top < self.bottom
        return columns and beside and (self.left < other.left) != leftwards


def arranged(lines: list[Line]) -> list[Line | Grid]:
    """One page's lines and tables in reading order, with `short` and `inset` worked out."""
    areas = _areas(tables.found(_unwoven(lines)))
    page_right = max((area.right for area in areas), default=0)
    for area in areas:
        _measure(area, page_right)
    if len(areas) <= _MOST_AREAS:
        leftwards = sum(bool(RIGHT_TO_LEFT.match(line.text)) for line in lines) * 2 > len(lines)
        areas = _sorted(areas, leftwards)
    return [part for area in areas for part in area.parts]


def _unwoven(lines: list[Line], columns: int = _MOST_COLUMNS) -> list[Line]:
    """Some programs draw straight across the page, a line of each column in turn."""
    starts = Counter(round(right.left) for right in _across(lines))
    if not starts or not columns:
        return lines
    gutter = starts.most_common(1)[0][0] - 2
    result: list[Line] = []
    for crossing, group in groupby(lines, lambda line: line.left < gutter < line.right):
        run = list(group)
        across = [] if crossing else [line for line in _across(run) if line.left > gutter]
        # Prose runs on from line to line. A table's cells mostly start afresh.
        running_on = sum(not line.text[0].isupper() for line in across)
        if len(across) >= _COLUMN_LINES and running_on * 2 >= len(across):
            result += _unwoven([line for line in run if line.left < gutter], columns - 1)
            result += _unwoven([line for line in run if line.left >= gutter], columns - 1)
        else:
            result += run
    return result


def _across(lines: list[Line]) -> list[Line]:
    return [
        right
        for left, right in pairwise(lines)
        if right.left > left.right
        and abs(left.baseline - right.baseline) < left.size
        and min(left.text.count(" "), right.text.count(" ")) + 1 >= _COLUMN_WORDS
        and not left.fixed_pitch
    ]


def _lines(part: Line | Grid) -> list[Line]:
    return part.lines if isinstance(part, Grid) else [part]


def _areas(parts: list[Line | Grid]) -> list[_Area]:
    sweeps: list[list[Line | Grid]] = []
    for part in parts:
        before = sweeps[-1][-1] if sweeps else None
        if isinstance(before, Line) and isinstance(part, Line) and _is_below(before, part):
            sweeps[-1].append(part)
        else:
            sweeps.append([part])
    return [_Area(sweep) for sweep in sweeps]


def _is_below(before: Line, line: Line) -> bool:
    near = line.left < before.right + 4 * line.size and before.left < line.right + 4 * line.size
    return near and 0 < line.baseline - before.baseline < 4 * line.size


def _sorted(areas: list[_Area], leftwards: bool) -> list[_Area]:
    result: list[_Area] = []
    seen: set[_Area] = set()

    def place(area: _Area) -> None:
        seen.add(area)
        for other in areas:
            if other not in seen and other.precedes(area, leftwards):
                place(other)
        result.append(area)

    for area in areas:
        if area not in seen:
            place(area)
    return result


def _measure(area: _Area, page_right: float) -> None:
    if isinstance(area.parts[0], Grid):
        return
    lines = area.lines
    lefts, rights = [line.left for line in lines], [line.right for line in lines]
    for index, line in enumerate(lines):
        near = slice(max(index - _NEIGHBOURS, 0), index + _NEIGHBOURS + 1)
        *others, edge = sorted(rights[near])
        if not others or edge - others[-1] > 4 * line.size:
            # No two lines end together, so none of them need have reached the margin.
            edge = page_right
        if index + 1 < len(lines):
            word = _first_word(lines[index + 1])
        else:
            # The next word is in another column. In mid-sentence, assume it is a long one.
            word = (2 if ends_sentence(line) else 6) * line.size
        line.short = edge - line.right > word + 1.5 * line.size
        line.inset = line.left - min(lefts[near])


def _first_word(line: Line) -> float:
    letters = len(line.text.partition(" ")[0]) if line.text[0] < "\u2e80" else 1
    return (line.right - line.left) * letters / len(line.text)
