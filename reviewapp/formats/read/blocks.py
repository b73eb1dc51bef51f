"""What every structured reader produces, so that one document reads alike in any format.

Bold, italics and link addresses are left out: formats disagree about them, and a change of
emphasis must not look like an edit.
"""

from collections.abc import Hashable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Mark:
    """A place in the source, such as a page or a run. The writer reports where it ended up."""

    source: Hashable


@dataclass(frozen=True, slots=True)
class Footnote:
    """A footnote or endnote, placed where it is cited. The writer numbers it."""

    blocks: "tuple[Block, ...]"


# A string is literal text, never markup. "\n" in it is a line break that the author made.
Inline = str | Mark | Footnote


@dataclass(frozen=True, slots=True)
class Paragraph:
    content: tuple[Inline, ...]


@dataclass(frozen=True, slots=True)
class Heading:
    content: tuple[Inline, ...]
    level: int
    label: str = ""


@dataclass(frozen=True, slots=True)
class Item:
    """A list item or numbered clause. `label` is as printed ("4.2", "(a)"), or `BULLET`."""

    content: tuple[Inline, ...]
    label: str
    depth: int = 0


@dataclass(frozen=True, slots=True)
class Table:
    """A merged cell's text is in its first place, and the places it covers are empty."""

    rows: "tuple[tuple[Cell, ...], ...]"


Block = Paragraph | Heading | Item | Table
Cell = tuple[Block, ...]

BULLET = "•"
# Raised digits keep their meaning: ten squared must not read as 102.
RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
