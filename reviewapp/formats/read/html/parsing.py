"""From a page's bytes to its tree."""

import codecs
import re

from lxml import etree

from reviewapp.formats.read import refusals
from reviewapp.formats.read.safe_xml import Element

_DECLARED = re.compile(
    rb"""<(?:meta\s[^<>]{0,200}?charset|\?xml\s[^<>]{0,50}?encoding)\s?=\s?["']?([\w-]{1,30})""",
    re.I,
)
# Word writes its settings before the declaration, far past the kilobyte that browsers search.
_HEAD_BYTES = 64 * 1024
_LEGACY = re.compile(r"cp\d+|iso8859-\d+|iso2022_\w+|koi8-\w|mac-\w+|euc_\w+|gb18030|big5hkscs")
# As browsers do, a label is taken to mean the larger Windows page that grew out of it.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "cp950",
}
# Word's conditions are not HTML, and the parser would drop text that follows a closed page.
_IGNORED = re.compile(
    r"<!\[(?:if [^\]<>]{0,60}|endif)\]>|</(?:body|html)\s{0,9}>|<\?xml[^<>]{0,200}>", re.I
)
_EMPTY_RAW_TEXT = re.compile(r"<(?:title|script|style|textarea|iframe)\b[^<>]{0,300}/>", re.I)
_BOX_PICTURE = "Text Box:"
_SHAPE_OPENING = "[if gte vml 1]>"


def declared_encoding(data: bytes) -> str | None:
    """Only a code page counts: the bytes themselves show UTF-8 and UTF-16."""
    if not (found := _DECLARED.search(data, 0, _HEAD_BYTES)):
        return None
    label = found[1].decode().lower().removeprefix("x-").replace("windows-", "cp")
    try:
        name = codecs.lookup(label).name
    except LookupError:
        return None
    name = _SUPERSETS.get(name, name)
    return name if _LEGACY.fullmatch(name) else None


def parse(source: str) -> Element:
    # Pictures written into the page are longer than the parser's usual limit.
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, huge_tree=True, remove_pis=True)
    source = _EMPTY_RAW_TEXT.sub("", _IGNORED.sub("", source)).replace("\0", "\ufffd")
    try:
        root: Element | None = etree.fromstring(source.encode("utf-8", "replace") or b" ", parser)
    except etree.XMLSyntaxError as error:
        raise refusals.too_intricate() from error
    if root is None:
        return etree.Element("html")
    # Past its limits the parser stops and returns the part that it has.
    if parser.error_log.filter_from_fatals():
        raise refusals.too_intricate()
    return root


def text_boxes(comment: Element) -> list[Element]:
    """Word keeps its shapes in comments, and shows browsers a picture of each."""
    source = comment.text or ""
    if not source.startswith(_SHAPE_OPENING) or "<v:textbox" not in source:
        return []
    shapes = parse(source.removeprefix(_SHAPE_OPENING)).iter()
    return [node for node in shapes if node.tag in ("v:textbox", "textbox")]


def pictured_text(node: Element) -> str:
    """A "filtered" page has only the picture of a text box, described by the box's words."""
    if (
        node.tag != "img"
        or node.get("v:shapes")
        or not node.get("alt", "").startswith(_BOX_PICTURE)
    ):
        return ""
    return node.get("alt", "").removeprefix(_BOX_PICTURE)


def words(node: Element) -> str:
    return "".join(map(str, node.itertext())).strip()
