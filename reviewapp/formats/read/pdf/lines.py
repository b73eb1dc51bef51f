"""Text as it lies on a page, in points, with y growing downwards."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from reviewapp.formats.read.blocks import Footnote

BULLETS = "•◦▪▫■□●○‣⁃∙·◆◇❖➢➤►▶"
RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_NUMBER = r"(?:[0-9]{1,3}|[a-zA-Z]|[ivx]{2,6}|[IVX]{2,6})"
LABEL = re.compile(
    rf"(?P<bullet>[{BULLETS}]|[-–*\uf000-\uf0ff](?= |$))"
    rf"|(?:\({_NUMBER}\)|{_NUMBER}[.)]|[0-9]{{1,2}}(?:\.[0-9]{{1,2}})+\.?)(?= |$)"
    # Digits can fill the room left for the number, so that it touches the text.
    r"|[0-9]{1,3}\.(?=[A-Z][a-z])"
)
_STOP = re.compile(r"[.!?:;。！？：…][\"'”’»)\]⁰¹²³⁴⁵⁶⁷⁸⁹]*$")


@dataclass(slots=True)
class Line:
    """Words on one baseline with no wide gap between them."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    fixed_pitch: bool
    page: int
    short: bool = False
    """The next word would have fitted, so the author ended the line here."""
    inset: float = 0
    """How far right of its neighbours it starts."""

    def is_level_with(self, other: "Line") -> bool:
        return abs(self.baseline - other.baseline) < max(self.size, other.size) / 2

    def overlaps(self, other: "Line") -> bool:
        return self.left < other.right and other.left < self.right


@dataclass(slots=True)
class Grid:
    """A table: rows of cells of lines."""

    rows: list[list[list[Line]]]

    @property
    def lines(self) -> list[Line]:
        return [line for row in self.rows for cell in row for line in cell]


@dataclass
class Page:
    number: int
    """Counted from nought."""
    height: float
    lines: list[Line]
    sideways: list[Line] = field(default_factory=list)
    unread: Counter[str] = field(default_factory=Counter)
    pictured: bool = False
    """Pictures or drawings take up most of it."""
    hidden_text: bool = False
    notes: dict[str, Footnote] = field(default_factory=dict)
    """Its footnotes, by the raised number that cites each."""


def ends_sentence(line: Line) -> bool:
    return bool(_STOP.search(line.text[-8:]))


def usual_size(lines: Iterable[Line]) -> float:
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)
