"""The parts of a Word file, found through its relationships as Word finds them."""

import posixpath
import re
from urllib.parse import unquote

from reviewapp.formats.read import refusals, safe_xml
from reviewapp.formats.read.archive import Archive
from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.safe_xml import Element

# Strict OOXML is the same vocabulary under other namespaces.
_STRICT = re.compile(
    rb"""(xmlns(?::[\w.-]{1,40})?=["'])http://purl\.oclc\.org/ooxml/(\w+)/(\w+)(?=["'])"""
)
_TRANSITIONAL = rb"\1http://schemas.openxmlformats.org/\2/2006/\3"


class Package:
    def __init__(self, data: bytes) -> None:
        self._archive = Archive(data)
        main = self._relationships("").get("officeDocument", ["word/document.xml"])[0]
        self.document = self._parse(main)
        if self.document.tag != W + "document":
            raise refusals.damaged()
        self._related = self._relationships(main)

    def parts(self, kind: str) -> list[Element]:
        """The main document's parts of one kind, such as "header"."""
        return [self._parse(name) for name in dict.fromkeys(self._related.get(kind, []))]

    def part(self, kind: str) -> Element | None:
        names = self._related.get(kind)
        return self._parse(names[0]) if names else None

    def _parse(self, name: str) -> Element:
        data = self._archive.read(name)
        if b"purl.oclc.org/ooxml" in data:
            data = _STRICT.sub(_TRANSITIONAL, data)
        return safe_xml.parse(data)

    def _relationships(self, source: str) -> dict[str, list[str]]:
        folder, name = posixpath.split(source)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        related: dict[str, list[str]] = {}
        for link in self._parse(listing) if listing in self._archive else ():
            target = posixpath.join("/", folder, unquote(link.get("Target", "")))
            target = posixpath.normpath(target).lstrip("/").lower()
            if link.get("TargetMode") != "External" and target in self._archive:
                related.setdefault(link.get("Type", "").rpartition("/")[2], []).append(target)
        return related
