"""Which lines belong together, within a column and across columns and pages."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

from reviewapp.formats.read.pdf.hyphens import HYPHENS
from reviewapp.formats.read.pdf.lines import LABEL, Grid, Line, ends_sentence

_CONTENTS_ENTRY = re.compile(r"(?:\. ?){4} ?\w{1,5}$")
# In ems, where the document has no wrapped lines to show its own spacing.
_USUAL_PITCH = 1.3
# Space between paragraphs is rarely under a fifth of a line. A tall formula adds a little less.
_PARAGRAPH_SPACE = 1.18


def grouped(parts: list[Line | Grid]) -> list[list[Line] | Grid]:
    pitches = _pitches([part for part in parts if isinstance(part, Line)])
    groups: list[list[Line] | Grid] = []
    for part in parts:
        group = groups[-1] if groups else None
        if isinstance(part, Grid):
            if not (isinstance(group, Grid) and _extend(group, part)):
                groups.append(part)
        elif isinstance(group, list) and _continues(group, part, pitches):
            group.append(part)
        else:
            groups.append([part])
    return groups


def runs_on(before: Line, line: Line) -> bool:
    """The words alone show that the sentence goes on."""
    if before.fixed_pitch and before.short:
        return False
    broken = before.text[-1] in HYPHENS and before.text[-2:-1].isalpha()
    return broken or (line.text[0].islower() and not ends_sentence(before))


def _extend(table: Grid, rest: Grid) -> bool:
    """Add the part of a table that is on the next page, less its repeated heading row."""
    width = len(table.rows[0])
    last_page = max(line.page for cell in table.rows[-1] for line in cell)
    if width == 1 or width != len(rest.rows[0]) or rest.lines[0].page != last_page + 1:
        return False
    first, again = ([[line.text for line in cell] for cell in t.rows[0]] for t in (table, rest))
    table.rows += rest.rows[1:] if first == again else rest.rows
    return True


def _pitches(lines: list[Line]) -> dict[float, float]:
    """For each size of type, the usual distance between the lines of one sentence."""
    seen: defaultdict[float, Counter[float]] = defaultdict(Counter)
    for before, line in pairwise(lines):
        drop = line.baseline - before.baseline
        wrapped = not (before.short or ends_sentence(before) or line.text[0].isupper())
        if wrapped and 0 < drop < 3 * line.size and not LABEL.match(line.text):
            seen[line.size][round(drop, 1)] += 1
    return {size: drops.most_common(1)[0][0] for size, drops in seen.items()}


def _continues(group: list[Line], line: Line, pitches: dict[float, float]) -> bool:
    before = group[-1]
    going_on = runs_on(before, line)
    if abs(before.size - line.size) > (0.15 if going_on else 0.06) * line.size:
        return False
    if _starts_item(group, line) or _CONTENTS_ENTRY.search(before.text[-20:]):
        return False
    if before.bold != line.bold and not going_on and (before.short or ends_sentence(before)):
        return False
    drop = line.baseline - before.baseline
    if line.page != before.page or drop <= 0:
        indented = line.inset > line.size / 2 and ends_sentence(before) and not _hangs(group)
        return going_on or not (before.short or indented or before.bold != line.bold)
    if drop > _PARAGRAPH_SPACE * pitches.get(line.size, _USUAL_PITCH * line.size):
        return going_on and not before.short and drop < 2.6 * line.size
    return going_on or _keeps_shape(group, line)


def _keeps_shape(group: list[Line], line: Line) -> bool:
    before = group[-1]
    if before.fixed_pitch and line.fixed_pitch and before.short:
        return True
    shift = line.left - before.left
    moved = abs(shift) > line.size / 2
    if before.short:
        return not ends_sentence(before) and not (moved and _hangs(group))
    # A paragraph's first line may be indented or may hang. After that, a shift starts another.
    return not (moved and len(group) > 1 and ends_sentence(before))


def _hangs(group: list[Line]) -> bool:
    return bool(LABEL.match(group[0].text))


def _starts_item(group: list[Line], line: Line) -> bool:
    """A wrapped line can happen to start with "4.2" or a dash, so a label alone is no proof."""
    if not (label := LABEL.match(line.text)) or (line.fixed_pitch and group[-1].fixed_pitch):
        return False
    before = group[-1]
    if label["bullet"] and label[0] not in "-–*":
        return True
    if before.short or ends_sentence(before) or before.text.endswith(("; and", "; or")):
        return True
    hanging = len(group) > 1 and line.left < before.left - line.size / 2
    return _hangs(group) and (hanging or (len(group) == 1 and abs(line.left - before.left) < 1))
