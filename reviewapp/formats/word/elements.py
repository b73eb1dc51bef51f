"""Making WordprocessingML. Text only ever enters as a node's text or an attribute's value."""

import re

from lxml import etree

from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.safe_xml import Element

AUTHOR = "Stet"

_NOT_IN_XML = re.compile("[\x00-\x08\x0e-\x1b\ud800-\udfff\ufffe\uffff]")
_SPACES_NOT_IN_XML = re.compile("[\x0b\x0c\x1c-\x1f\r]")
_BREAKS = {"\n": "br", "\t": "tab"}


def clean(text: str) -> str:
    """Without the characters that XML can't hold: one of them makes Word refuse the file."""
    return _SPACES_NOT_IN_XML.sub(" ", _NOT_IN_XML.sub("", text))


def element(tag: str, /, *children: Element | None, **attributes: str | int) -> Element:
    values = {W + key: clean(str(value)) for key, value in attributes.items()}
    made = etree.Element(W + tag, values, nsmap={"w": W[1:-1]})
    made.extend(each for each in children if each is not None)
    return made


def set_text(node: Element, text: str) -> Element:
    node.text = clean(text)
    node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
    return node


def run(text: str, properties: Element | None = None) -> Element:
    pieces = filter(None, re.split(r"([\n\t])", text))
    content = (element(_BREAKS[p]) if p in _BREAKS else set_text(element("t"), p) for p in pieces)
    return element("r", properties, *content)


def parent(node: Element) -> Element:
    found = node.getparent()
    assert found is not None
    return found


def around(node: Element, name: str) -> Element | None:
    return next(node.iterancestors(W + name), None)


def remove(node: Element) -> None:
    parent(node).remove(node)
