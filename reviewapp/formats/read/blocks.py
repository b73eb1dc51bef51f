"""What every structured reader produces, so that one document reads alike in any format.

Bold, italics and link addresses are left out: formats disagree about them, and a change of
emphasis must not look like an edit.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass

from reviewapp.core.wording import spaced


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
_NUMERIC = re.compile(r"[-+−]?[0-9]*\s*")


def raised(text: str) -> str:
    """Superscript text. Only a number changes: "1st" reads the same on the line."""
    return text.translate(RAISED) if _NUMERIC.fullmatch(text) else text


def label_of(printed: str) -> str:
    """A list label as a file spells it out. Bullets come in many shapes, Word's "o" among them."""
    label = spaced(printed)
    return BULLET if label == "o" or (label and not any(map(str.isalnum, label))) else label


def block_of(content: list[Inline], level: int | None, label: str, depth: int) -> Block:
    """`level` is a heading's and `depth` a list item's."""
    if level:
        return Heading(tuple(content), level, "" if label == BULLET else label)
    return Item(tuple(content), label, depth) if label else Paragraph(tuple(content))
