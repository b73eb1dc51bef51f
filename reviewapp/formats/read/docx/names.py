"""WordprocessingML's names, and its ways of writing a value."""

import re

from reviewapp.formats.read.safe_xml import Element

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
COMPATIBILITY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}"

_WHOLE_NUMBER = re.compile(r"-?[0-9]{1,9}")


def child(parent: Element | None, name: str) -> Element | None:
    # Several times quicker than `find`, which parses its argument as a path.
    return None if parent is None else next(parent.iterchildren(W + name), None)


def value(parent: Element | None, name: str) -> str | None:
    found = child(parent, name)
    return None if found is None else found.get(W + "val", "")


def integer(text: str | None) -> int | None:
    return int(text) if text and _WHOLE_NUMBER.fullmatch(text) else None


def number(parent: Element | None, name: str) -> int | None:
    return integer(value(parent, name))


def switch(parent: Element | None, name: str) -> bool | None:
    """On, off, or not said here."""
    found = value(parent, name)
    return None if found is None else found not in ("0", "false", "off")
