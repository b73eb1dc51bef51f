"""OpenDocument's names, and what text inherits from its style."""

from dataclasses import dataclass, replace

from reviewapp.formats.read.numerals import whole
from reviewapp.formats.read.safe_xml import Element

OFFICE, TEXT, STYLE, TABLE, DRAW, FO = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}"
    for name in ("office", "text", "style", "table", "drawing", "xsl-fo-compatible")
)
# Real chains are a few styles long. The cap also ends a chain that loops.
_LONGEST_CHAIN = 32
_UNSEEN_SIZES = ("1pt", "1.5pt", "2pt")


@dataclass(frozen=True)
class Look:
    hidden: bool = False
    raised: bool = False
    struck: bool = False
    tiny: bool = False
    level: int = 0
    """As a heading."""
    list_style: str | None = None


class Styles:
    def __init__(self, parts: list[Element]) -> None:
        self._defined = {
            (style.get(STYLE + "family"), style.get(STYLE + "name")): style
            for part in parts
            for style in part.iter(STYLE + "style")
        }
        self.lists = {
            style.get(STYLE + "name", ""): style
            for part in parts
            for style in part.iter(TEXT + "list-style", TEXT + "outline-style")
        }
        outlines = (style for style in self.lists.values() if style.tag == TEXT + "outline-style")
        self.outline = next((style.get(STYLE + "name", "") for style in outlines), None)
        margins = (m for part in parts for m in part.iter(STYLE + "header", STYLE + "footer"))
        self.has_margins = any(any(map(str.isalpha, words(margin))) for margin in margins)
        self._resolved: dict[tuple[str, str | None, Look], Look] = {}

    def look(self, node: Element, family: str, outer: Look) -> Look:
        name = node.get(TEXT + "style-name")
        key = family, name, outer
        if key not in self._resolved:
            chain: list[Element] = []
            while name and (family, name) in self._defined and len(chain) < _LONGEST_CHAIN:
                chain.append(self._defined[family, name])
                name = chain[-1].get(STYLE + "parent-style-name")
            for style in reversed(chain):
                outer = _under(outer, style)
            self._resolved[key] = outer
        return self._resolved[key]


def words(node: Element) -> str:
    return "".join(map(str, node.itertext())).strip()


def _under(look: Look, style: Element) -> Look:
    level = 1 if style.get(STYLE + "name") == "Title" else look.level
    look = replace(
        look, level=level, list_style=style.get(STYLE + "list-style-name", look.list_style)
    )
    for text in style.iterchildren(STYLE + "text-properties"):
        if display := text.get(TEXT + "display"):
            look = replace(look, hidden=display == "none")
        if position := text.get(STYLE + "text-position"):
            lift = whole(position.partition("%")[0].partition(".")[0], 0)
            look = replace(look, raised=position.startswith("super") or lift > 0)
        if line := text.get(STYLE + "text-line-through-style"):
            look = replace(look, struck=line != "none")
        if size := text.get(FO + "font-size"):
            look = replace(look, tiny=size in _UNSEEN_SIZES)
    return look
