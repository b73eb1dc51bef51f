"""What a Word file holds beyond the text that was read."""

from collections import Counter
from dataclasses import dataclass, field

from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.docx.package import Package
from reviewapp.formats.read.reading import counted
from reviewapp.formats.read.safe_xml import Element

_CHANGES = [W + name for name in ("ins", "del", "moveFrom", "moveTo")]


@dataclass
class Omissions:
    unread: Counter[str] = field(default_factory=Counter)
    """By a writer's name for the thing: "picture", "equation"."""
    hidden: bool = False
    faint: bool = False
    struck: bool = False

    def notes(self, package: Package) -> tuple[str, ...]:
        unread = ", ".join(counted(count, noun) for noun, count in sorted(self.unread.items()))
        comments = sum(1 for _ in package.document.iter(W + "commentReference"))
        margins = package.parts("header") + package.parts("footer")
        notes = {
            f"Not read: {unread}.": unread,
            "Tracked changes were read as if accepted.": (
                next(package.document.iter(*_CHANGES), None) is not None
            ),
            "This file has hidden text, which was left out. Anyone you send the file to can "
            "still reveal it.": self.hidden,
            "Some text is white or too small to see. It was read like the rest.": self.faint,
            "Some text is struck through. It was read like the rest.": self.struck,
            f"Left out: {counted(comments, 'comment')}.": comments,
            "Page headers and footers were left out.": any(map(_has_words, margins)),
        }
        return tuple(note for note, applies in notes.items() if applies)


def _has_words(part: Element) -> bool:
    return any(letter.isalpha() for text in part.iter(W + "t") for letter in text.text or "")
