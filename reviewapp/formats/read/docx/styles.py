"""What a paragraph or run inherits from its style: heading level, numbering and visibility."""

import re
from dataclasses import dataclass, replace

from reviewapp.formats.read.docx.names import W, child, number, switch, value
from reviewapp.formats.read.safe_xml import Element

# Built-in styles keep their English names in the file, whatever language Word shows.
_HEADING = re.compile(r"heading ([1-9])|title", re.I)
# Real chains are a few styles long. The cap also ends a chain that loops.
_LONGEST_CHAIN = 32


@dataclass(frozen=True)
class Style:
    """None means that nothing was said, so an outer setting holds."""

    outline: int | None = None
    list_id: int | None = None
    list_level: int | None = None
    hidden: bool | None = None
    raised: bool | None = None

    def under(self, paragraph: Element | None = None, run: Element | None = None) -> "Style":
        """This style with paragraph and run properties laid over it."""
        numbering = child(paragraph, "numPr")
        position = value(run, "vertAlign")
        return Style(
            _first(number(paragraph, "outlineLvl"), self.outline),
            _first(number(numbering, "numId"), self.list_id),
            _first(number(numbering, "ilvl"), self.list_level),
            self.hidden if (hidden := switch(run, "vanish")) is None else hidden,
            self.raised if position is None else position == "superscript",
        )

    @property
    def heading_level(self) -> int | None:
        # Outline level 9 is Word's "body text".
        return self.outline + 1 if self.outline is not None and 0 <= self.outline < 9 else None


class Styles:
    def __init__(self, root: Element | None) -> None:
        styles = [] if root is None else root.findall(W + "style")
        self._defined = {style.get(W + "styleId", ""): style for style in styles}
        self._resolved: dict[str, Style] = {}
        self.default_paragraph = next(
            (
                name
                for name, style in self._defined.items()
                if style.get(W + "type") == "paragraph"
                and style.get(W + "default") in ("1", "true", "on")
            ),
            "",
        )

    def __getitem__(self, name: str) -> Style:
        if name not in self._resolved:
            self._resolved[name] = self._resolve(name)
        return self._resolved[name]

    def _resolve(self, name: str) -> Style:
        chain: list[Element] = []
        while name in self._defined and len(chain) < _LONGEST_CHAIN:
            chain.append(self._defined[name])
            name = value(chain[-1], "basedOn") or "\0"
        style = Style()
        for definition in reversed(chain):
            if heading := _HEADING.fullmatch(value(definition, "name") or ""):
                style = replace(style, outline=int(heading[1] or 1) - 1)
            style = style.under(child(definition, "pPr"), child(definition, "rPr"))
        return style


def _first(near: int | None, far: int | None) -> int | None:
    return far if near is None else near
