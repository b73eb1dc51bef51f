"""The tables at the head of an RTF file: which code page each font uses, and what styles do."""

import codecs
import re

from reviewapp.formats.read.rtf.groups import Group, Word
from reviewapp.formats.read.symbol_fonts import SYMBOL_FONTS

_CHARSETS = {
    0: 1252,
    77: 10000,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
    255: 850,
}
_NAMED_PAGES = {10000: "mac_roman", 65001: "utf-8"}
_HEADING = re.compile(rb"\s*(?:heading ([1-9])|title)\s*[;,]", re.I)


class Fonts:
    def __init__(self, root: Group) -> None:
        words = root.words
        older = 10000 if "mac" in words else 437 if "pc" in words else 850 if "pca" in words else 0
        self._page = _codec(words.get("ansicpg") or older) or "cp1252"
        self.default = words.get("deff")
        self._pages: dict[int | None, str | None] = {}
        self._names: dict[int | None, str] = {}
        for table in root.groups("fonttbl"):
            for entry in (table, *table.groups()):
                self._add(entry)

    def _add(self, entry: Group) -> None:
        font = None
        for item in entry:
            if isinstance(item, bytes):
                self._names[font] = item.decode("latin-1").strip("; ").lower()
            elif isinstance(item, Word) and item.name == "f":
                font = item.value
            elif isinstance(item, Word) and item.name in ("fcharset", "cpg"):
                page = item.value if item.name == "cpg" else _CHARSETS.get(item.value or 0)
                self._pages[font] = _codec(page)

    def decode(self, text: bytes, font: int | None) -> str:
        if symbols := SYMBOL_FONTS.get(self._names.get(font, "")):
            return "".join(symbols.get(code, " " if code == 32 else "\ufffd") for code in text)
        return text.decode(self._pages.get(font) or self._page, "replace")

    def character(self, code: int, font: int | None) -> str:
        """A UTF-16 unit, which may be half of a pair. Symbol fonts use the private area."""
        symbols = SYMBOL_FONTS.get(self._names.get(font, ""), {})
        return symbols.get(code - 0xF000, chr(code))


def heading_levels(root: Group) -> dict[int | None, int]:
    """By paragraph style."""
    levels = {}
    for style in (style for sheet in root.groups("stylesheet") for style in sheet.groups()):
        words = style.words
        if named := _HEADING.match(style.text):
            levels[words.get("s", -1)] = int(named[1] or 1)
        elif (outline := words.get("outlinelevel")) is not None and 0 <= outline < 9:
            levels[words.get("s", -1)] = outline + 1
    return levels


def _codec(page: int | None) -> str | None:
    try:
        return codecs.lookup(_NAMED_PAGES.get(page or 0, f"cp{page}")).name
    except LookupError:
        return None
