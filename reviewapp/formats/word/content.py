"""What a built Word file is made of. Every string in it is literal text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Text:
    """Words in one formatting. "\\n" is a line break."""

    text: str
    bold: bool = False
    italic: bool = False
    struck: bool = False
    code: bool = False
    colour: str = ""  # Six hexadecimal digits.
    link: str = ""


@dataclass(frozen=True)
class Note:
    """A footnote, placed where it is cited."""

    content: "tuple[Inline, ...]"


Inline = Text | Note
Content = tuple[Inline, ...]


@dataclass(frozen=True)
class Paragraph:
    content: Content
    style: str = ""  # "Quote", "Code", or "Rule" for a line across the page.
    depth: int = 0  # Of the list whose item it continues, from one.


@dataclass(frozen=True)
class Heading:
    content: Content
    level: int


@dataclass(frozen=True)
class Item:
    content: Content
    number: int | None = None  # None is a bullet.
    depth: int = 0
    delimiter: str = "."
    label: str = ""  # Such as "(b)": shown as it is, in place of a bullet.


@dataclass(frozen=True)
class Table:
    """The first row is the header."""

    rows: tuple[tuple[Content, ...], ...]
    alignments: tuple[str, ...] = ()  # For each column: "", "center" or "right".


Block = Paragraph | Heading | Item | Table
