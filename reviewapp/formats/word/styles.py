"""How a Word file that Stet builds looks. Built-in names are used, so Word's own tools work."""

from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.word.elements import element as e

# In twentieths of a point: A4 with margins of an inch, and one step of a list's indent.
TEXT_WIDTH = 9026
INDENT = 425
_HEADING_HALF_POINTS = (36, 28, 24, 22, 22, 22)
_INK, _RULE = "1F3348", "BFC5CC"
MONOSPACE = "Consolas"


def page() -> Element:
    margins = dict.fromkeys(("top", "right", "bottom", "left"), 1440)
    return e(
        "sectPr",
        e("pgSz", w=11906, h=16838),
        e("pgMar", header=708, footer=708, gutter=0, **margins),
    )


def definitions() -> list[Element]:
    font = e("rPr", e("rFonts", ascii="Calibri", hAnsi="Calibri", cs="Calibri"), e("sz", val=22))
    spacing = e("pPr", e("spacing", after=140, line=271, lineRule="auto"))
    bar = e("pBdr", e("left", val="single", sz=18, space=10, color=_RULE))
    mono = e("rPr", e("rFonts", ascii=MONOSPACE, hAnsi=MONOSPACE), e("sz", val=19))
    return [
        e("docDefaults", e("rPrDefault", font), e("pPrDefault", spacing)),
        e(
            "style",
            e("name", val="Normal"),
            e("qFormat"),
            type="paragraph",
            default=1,
            styleId="Normal",
        ),
        *(_heading(level, size) for level, size in enumerate(_HEADING_HALF_POINTS, 1)),
        _paragraph("ListParagraph", "List Paragraph", e("pPr", e("spacing", after=70))),
        _paragraph("Quote", "Quote", e("pPr", bar, e("ind", left=INDENT))),
        _paragraph("Code", "Code", e("pPr", e("shd", val="clear", fill="F3F4F6")), mono),
        _paragraph("TableText", "Table Text", e("pPr", e("spacing", before=50, after=50))),
        _paragraph(
            "FootnoteText",
            "footnote text",
            e("pPr", e("spacing", after=40)),
            e("rPr", e("sz", val=18)),
        ),
        _character("FootnoteReference", "footnote reference", e("vertAlign", val="superscript")),
        _character("Hyperlink", "Hyperlink", e("color", val="0B5CAD"), e("u", val="single")),
    ]


def table_properties() -> Element:
    sides = ("top", "left", "bottom", "right", "insideH", "insideV")
    return e(
        "tblPr",
        e("tblW", w=5000, type="pct"),
        e("tblBorders", *(e(side, val="single", sz=4, space=0, color=_RULE) for side in sides)),
        e("tblCellMar", e("left", w=100, type="dxa"), e("right", w=100, type="dxa")),
    )


def _heading(level: int, size: int) -> Element:
    spacing = e("spacing", before=300, after=100)
    return _paragraph(
        f"Heading{level}",
        f"heading {level}",
        e("pPr", e("keepNext"), spacing, e("outlineLvl", val=level - 1)),
        e("rPr", e("b"), e("color", val=_INK), e("sz", val=size)),
    )


def _paragraph(key: str, name: str, *properties: Element) -> Element:
    naming = e("name", val=name), e("basedOn", val="Normal"), e("next", val="Normal"), e("qFormat")
    return e("style", *naming, *properties, type="paragraph", styleId=key)


def _character(key: str, name: str, *properties: Element) -> Element:
    return e("style", e("name", val=name), e("rPr", *properties), type="character", styleId=key)
