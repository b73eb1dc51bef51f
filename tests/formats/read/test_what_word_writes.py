"""Markup that Word writes and simple readers lose."""

import pytest

from reviewapp.formats.read import docx
from tests.support.files import paragraph, run, word_file, word_parts, zipped


def field(kind):
    return f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>'


def code(text):
    return f"<w:r><w:instrText>{text}</w:instrText></w:r>"


BOX = f"<w:txbxContent>{paragraph('Boxed')}</w:txbxContent>"
INLINE = {
    "moved": f"<w:moveFrom>{run('old')}</w:moveFrom><w:moveTo>{run('kept')}</w:moveTo>",
    "inserted, then deleted": f"<w:ins><w:del>{run('old')}</w:del>{run('kept')}</w:ins>",
    "smart tag": f"<w:smartTag><w:customXml>{run('kept')}</w:customXml></w:smartTag>",
    "simple field": f'<w:fldSimple w:instr="REF a">{run("kept")}</w:fldSimple>',
    "field within a field's code": (
        f"{field('begin')}{code('IF ')}{field('begin')}{code('PAGE')}{field('separate')}{run('1')}"
        f"{field('end')}{field('separate')}{run('kept')}{field('end')}"
    ),
    "field with no result": f"{field('begin')}{code('XE a')}{field('end')}{run('kept')}",
    "once hidden": run("kept", "<w:rPrChange><w:rPr><w:vanish/></w:rPr></w:rPrChange>"),
    "alternatives": (
        f"<mc:AlternateContent><mc:Choice>{run('kept')}</mc:Choice>"
        f"<mc:Fallback>{run('kept')}</mc:Fallback></mc:AlternateContent>"
    ),
}


@pytest.mark.parametrize("case", INLINE)
def test_only_the_visible_words_are_read(case):
    assert docx.read(word_file(paragraph(INLINE[case]))).text == "kept\n"


def test_a_strict_file_keeps_its_endnote_and_reads_its_text_box_once():
    shape = (
        f"<mc:AlternateContent><mc:Choice><w:drawing>{BOX}</w:drawing></mc:Choice>"
        f"<mc:Fallback><w:pict>{BOX}</w:pict></mc:Fallback></mc:AlternateContent>"
    )
    body = paragraph(f'{run("Text")}<w:r><w:endnoteReference w:id="2"/>{shape}</w:r>')
    parts = word_parts(body, endnotes=f'<w:endnote w:id="2">{paragraph("Last")}</w:endnote>')
    usual = "schemas.openxmlformats.org/wordprocessingml/2006/main"
    strict = {
        n: x.replace(usual, "purl.oclc.org/ooxml/wordprocessingml/main") for n, x in parts.items()
    }
    assert docx.read(zipped(strict)).text == "Text[^1]\n\nBoxed\n\n[^1]: Last\n"


def test_a_style_numbers_its_paragraphs_and_an_override_restarts_them():
    def level(depth, form, pattern):
        return (
            f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{form}"/>'
            f'<w:pStyle w:val="S{depth}"/><w:lvlText w:val="{pattern}"/></w:lvl>'
        )

    def in_list(number):
        return f'<w:numPr><w:numId w:val="{number}"/></w:numPr>'

    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{level(0, "upperRoman", "Art. %1")}'
        f"{level(1, 'lowerLetter', '(%2)')}</w:abstractNum>"
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
        '<w:num w:numId="2"><w:abstractNumId w:val="0"/><w:lvlOverride w:ilvl="0">'
        '<w:startOverride w:val="7"/></w:lvlOverride></w:num>'
    )
    styles = "".join(
        f'<w:style w:styleId="S{n}"><w:pPr>{in_list(1)}</w:pPr></w:style>' for n in "01"
    )
    steps = [(0, ""), (1, ""), (1, ""), (0, in_list(0)), (0, in_list(2)), (1, ""), (0, in_list(2))]
    body = "".join(paragraph("x", f'<w:pStyle w:val="S{depth}"/>{own}') for depth, own in steps)
    text = docx.read(word_file(body, styles=styles, numbering=numbering)).text
    labels = [line.removesuffix("x").strip() for line in text.splitlines() if line]
    assert labels == ["Art. I", "(a)", "(b)", "", "Art. VII", "(a)", "Art. VIII"]
