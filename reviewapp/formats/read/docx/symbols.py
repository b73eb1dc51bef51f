"""Characters that Word stores as a place in a symbol font."""

from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.read.symbol_fonts import SYMBOL_FONTS


def symbol(element: Element) -> str | None:
    try:
        code = int(element.get(W + "char", ""), 16)
    except ValueError:
        return None
    font = element.get(W + "font", "").lower()
    if font in SYMBOL_FONTS:
        return SYMBOL_FONTS[font].get(code & 0xFF)
    # Outside the private area, and past what an eight-bit font holds, the code is Unicode's.
    return chr(code) if 0xFF < code < 0xD800 else None
