"""Which of a page's elements are no part of its text."""

from reviewapp.formats.read.html.parsing import words
from reviewapp.formats.read.html.styles import classes
from reviewapp.formats.read.omissions import Omitted
from reviewapp.formats.read.safe_xml import Element

_SILENT = {"title", "script", "style", "template", "noscript", "xml", "rt", "rp", "datalist"}
_UNREAD = {"img": "picture", "svg": "picture", "canvas": "picture", "math": "equation"} | {
    **dict.fromkeys(("iframe", "frame", "object", "embed", "video", "audio"), "embedded object"),
    **dict.fromkeys(("select", "textarea"), "form field"),
}
_NAVIGATION_ROLES = {"navigation", "search", "menu", "menubar", "toolbar"}
_NAVIGATION_CLASSES = {
    *("navbar", "navigation", "navheader", "navfooter", "breadcrumb", "breadcrumbs"),
    *("skip-link", "headerlink"),
}
_UNSEEN_SIZES = {"0", "0px", "0pt", "1px", "1pt", "1.0pt", "2px", "2pt", "2.0pt"}


def is_left_out(node: Element, style: dict[str, str], omitted: Omitted) -> bool:
    """Records in `omitted` whatever the writer should be told of this element."""
    tag, names, part = str(node.tag), classes(node), style.get("mso-element")
    if tag in _SILENT or part in ("comment-list", "comment") or "MsoCommentReference" in names:
        return True
    if tag == "del" or "msoDel" in names:
        omitted.tracked = True
    elif part in ("header", "footer") or (
        tag == "div" and node.get("title") in ("header", "footer")
    ):
        omitted.margins = True
    elif _is_navigation(node, names):
        omitted.navigation = True
    elif tag not in ("html", "body") and _is_hidden(node, style):
        omitted.hidden |= bool(words(node))
    elif tag in _UNREAD:
        omitted.unread[_UNREAD[tag]] += 1
    else:
        omitted.tracked |= tag == "ins"
        if tag in ("s", "strike") or "line-through" in style.get("text-decoration", ""):
            omitted.struck |= bool(words(node))
        if style.get("font-size") in _UNSEEN_SIZES:
            omitted.faint |= bool((node.text or "").strip())
        return False
    return True


def _is_hidden(node: Element, style: dict[str, str]) -> bool:
    return (
        node.get("hidden") not in (None, "until-found")
        or style.get("display") == "none"
        or style.get("visibility") in ("hidden", "collapse")
        or style.get("mso-hide") == "all"
    )


def _is_navigation(node: Element, names: list[str]) -> bool:
    role = node.get("role")
    if node.tag == "button":
        # Pages that fold their sections put each heading's words in a button.
        return node.get("aria-expanded") is None
    if node.tag == "nav" or role in _NAVIGATION_ROLES or role in ("banner", "contentinfo"):
        return True
    if node.tag in ("header", "footer", "aside"):
        parent = node.getparent()
        return parent is not None and parent.find("main") is not None and node.find(".//h1") is None
    return node.tag not in ("html", "body") and not _NAVIGATION_CLASSES.isdisjoint(names)
