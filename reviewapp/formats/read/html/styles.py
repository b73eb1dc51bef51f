"""The little of CSS that decides what a reader sees: hiding, raising and list labels."""

import re
from collections.abc import Iterator

from reviewapp.core.wording import spaced
from reviewapp.formats.read.safe_xml import Element

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)|<!--|-->", re.S)
_BRACE = re.compile(r"([{}])")
_NOTICED = re.compile(
    r"(?<![\w-])(display|visibility|vertical-align|list-style(?:-type)?|text-decoration|content"
    r"|white-space|font-size|mso-(?:list|element|hide))\s*:([^;]*)",
    re.I,
)


class Styles:
    """Rules count only if they name one tag, class or id. Others leave their text showing."""

    def __init__(self, root: Element) -> None:
        self._rules: dict[str, dict[str, str]] = {}
        for sheet in root.iter("style"):
            if sheet.get("media", "").lower() != "print":
                for selectors, declarations in _rules(sheet.text or ""):
                    self._add(selectors, _declared(declarations))

    def _add(self, selectors: str, declared: dict[str, str]) -> None:
        for selector in selectors.split(",") if declared else ():
            selector = spaced(selector).replace(" > ", ">").replace("::", ":")
            self._rules.setdefault(selector, {}).update(declared)

    def of(self, node: Element) -> dict[str, str]:
        style: dict[str, str] = {}
        if self._rules:
            names = [f".{name}" for name in classes(node)]
            for key in (
                node.tag,
                *names,
                *(f"{node.tag!s}{n}" for n in names),
                f"#{node.get('id')}",
            ):
                style.update(self._rules.get(str(key), ()))
        return style | _declared(node.get("style", ""))

    def before_items(self, list_class: str) -> str | None:
        """Google Docs draws each list's labels with a rule of its own."""
        return self._rules.get(f".{list_class}>li:before", {}).get("content")


def classes(node: Element) -> list[str]:
    return node.get("class", "").split()


def _declared(text: str) -> dict[str, str]:
    return {
        name.lower(): value if name == "content" else value.lower().partition("!")[0].strip()
        for name, value in _NOTICED.findall(text)
    }


def _rules(sheet: str) -> Iterator[tuple[str, str]]:
    """The outermost rules. Those inside @media hold for some screens only."""
    depth, selectors, before = 0, "", ""
    for piece in _BRACE.split(_COMMENT.sub("", sheet)):
        if piece == "{":
            depth += 1
            if depth == 1:
                selectors = before.rpartition(";")[2]
        elif piece == "}":
            if depth == 1 and "@" not in selectors:
                yield selectors, before
            depth = max(depth - 1, 0)
        before = piece
