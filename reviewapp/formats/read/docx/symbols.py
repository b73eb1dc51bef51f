"""Characters that Word stores as a place in a symbol font."""

from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.safe_xml import Element

_FONTS = {
    "symbol": {
        **{code: chr(code) for code in b" !#%&()+,./0123456789:;<=>?[]_{|}"},
        **dict(zip(b"abcdefghiklmnopqrstuwxyz", "αβχδεφγηικλμνοπθρστυωξψζ", strict=True)),
        **dict(zip(b"ABCDEFGHIKLMNOPQRSTUWXYZ", "ΑΒΧΔΕΦΓΗΙΚΛΜΝΟΠΘΡΣΤΥΩΞΨΖ", strict=True)),
        **dict(zip(b"-\xa2\xa3\xa5\xab\xac\xad\xae\xaf\xb0\xb1", "−′≤∞↔←↑→↓°±", strict=True)),
        **dict(zip(b"\xb3\xb4\xb7\xb8\xb9\xbb\xbe\xd2\xd3\xd4", "≥×•÷≠≈—®©™", strict=True)),
        **dict(zip(b"\xd6\xde\xe2\xe3\xe4\xe5", "√⇒®©™∑", strict=True)),
    },
    "wingdings": dict(
        zip(b"JLo\x9f\xa7\xa8\xdf\xe0\xe8\xfb\xfc\xfd\xfe", "☺☹☐•▪☐←→→✗✓☒☑", strict=True)
    ),
}


def symbol(element: Element) -> str | None:
    try:
        code = int(element.get(W + "char", ""), 16)
    except ValueError:
        return None
    font = element.get(W + "font", "").lower()
    if font in _FONTS:
        return _FONTS[font].get(code & 0xFF)
    # Outside the private area, and past what an eight-bit font holds, the code is Unicode's.
    return chr(code) if 0xFF < code < 0xD800 else None
