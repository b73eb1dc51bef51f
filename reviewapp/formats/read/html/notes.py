"""Footnotes and comments, which HTML has only as links to the foot of the page."""

import re

from reviewapp.formats.read.html.styles import classes
from reviewapp.formats.read.safe_xml import Element

# As Word, Google Docs, LibreOffice and Markdown converters name them.
_NOTE = re.compile(r"_(?:ftn|edn)\d+|ftnt\d+|sd(?:foot|end)note\d+sym|(?:user-content-)?fn[-:\d].*")
_COMMENT = re.compile(r"_msocom_\d+|cmnt\d+")
_BACK = re.compile(
    r"_(?:ftn|edn)ref\d+|ftnt_ref\d+|sd(?:foot|end)note\d+anc|(?:user-content-)?fnref.*"
)


class Notes:
    def __init__(self, root: Element) -> None:
        self.cited: dict[Element, Element] = {}
        """The note that each link cites."""
        self.set_aside: set[Element] = set()
        """What is not to be read where it stands."""
        self.comments = 0
        links = [(a, a.get("href", "").partition("#")[2]) for a in root.iter("a")]
        self._holders = _holders([link for link, target in links if _cites(link, target)])
        targets = {
            name: node
            for node in root.iter("a", "div", "li", "p", "aside")
            for name in (node.get("name"), node.get("id"))
            if name
        }
        for link, target in links:
            if _BACK.fullmatch(target) or link.get("role") == "doc-backlink":
                self.set_aside.add(link)
            elif _COMMENT.fullmatch(target):
                self.comments += 1
                self.set_aside.add(link)
                self._take(targets.get(target))
            elif (
                _cites(link, target) and (note := self._take(targets.pop(target, None))) is not None
            ):
                self.cited[link] = note

    def _take(self, target: Element | None) -> Element | None:
        """Set aside the block that a link leads to, unless that would take the text along."""
        if target is None:
            return None
        around = [target] if target.tag != "a" else []
        for tag in ("div", "p"):
            around += [node for node in [next(target.iterancestors(tag), None)] if node is not None]
        for node in around:
            if node not in self._holders and node not in self.set_aside and _is_one_note(node):
                self.set_aside.add(node)
                return node
        return None


def _cites(link: Element, target: str) -> bool:
    named = _NOTE.fullmatch(target) or _COMMENT.fullmatch(target)
    return bool(named) or link.get("role") == "doc-noteref" or "footnote-ref" in classes(link)


def _holders(links: list[Element]) -> set[Element]:
    holders: set[Element] = set()
    for link in links:
        for node in link.iterancestors():
            if node in holders:
                break
            holders.add(node)
    return holders


def _is_one_note(node: Element) -> bool:
    anchors = (a for a in node.iter("a") if _NOTE.fullmatch(a.get("name") or a.get("id") or ""))
    return next(anchors, None) is None or next(anchors, None) is None
