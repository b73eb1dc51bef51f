"""What a Word file holds beyond the text that was read."""

from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.docx.package import Package
from reviewapp.formats.read.omissions import Omitted
from reviewapp.formats.read.safe_xml import Element

_CHANGES = [W + name for name in ("ins", "del", "moveFrom", "moveTo")]


class Omissions(Omitted):
    def notes(self, package: Package) -> tuple[str, ...]:
        self.comments = sum(1 for _ in package.document.iter(W + "commentReference"))
        self.tracked = next(package.document.iter(*_CHANGES), None) is not None
        self.margins = any(map(_has_words, package.parts("header") + package.parts("footer")))
        return self.told()


def _has_words(part: Element) -> bool:
    return any(letter.isalpha() for text in part.iter(W + "t") for letter in text.text or "")
