"""Fonts that draw symbols in the places of letters, by their names in lower case."""

SYMBOL_FONTS = {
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
