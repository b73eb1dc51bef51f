"""Tokens to HTML. Only tags and attributes named here are written; all else is escaped text."""

from collections.abc import Iterator, Sequence
from html import escape

from django.utils.safestring import SafeString, mark_safe
from markdown_it.token import Token

from reviewapp.web.typesetting.highlights import Highlight, Highlighter
from reviewapp.web.typesetting.parsing import PARSER, Source

_WEB_LINKS = ("http://", "https://", "mailto:")
_READ_DIRECTION = {"p", "li", "ul", "ol", "blockquote", "td", "th"}
_AROUND = {
    "table_open": '<div class="table" tabindex="0"><table>',
    "table_close": "</table></div>",
    "hr": "<hr>",
}


def typeset(text: str, highlights: Sequence[Highlight] = (), *, plain: bool = False) -> SafeString:
    """`plain` keeps the text's own lines and marks, for a file that is not Markdown."""
    highlighter = Highlighter(highlights)
    if plain:
        marked = highlighter.html(text, range(len(text)))
        return mark_safe(f'<div class="plain" dir="auto">{marked}</div>')
    return mark_safe("".join(html_pieces(Source(text), highlighter)))


def html_pieces(source: Source, highlighter: Highlighter) -> Iterator[str]:
    in_cell = False
    for token in PARSER.parse(source.text):
        first, end = token.map or (0, 0)
        if token.type == "inline":
            offsets = (source.cell if in_cell else source.block)(token.content, first)
            yield from _Inline(token.content, offsets, highlighter).html(token.children or [])
        elif token.type in ("fence", "code_block"):
            offsets = source.block(token.content, first + (token.type == "fence"))
            yield f"<pre><code>{highlighter.html(token.content, offsets)}</code></pre>"
        elif token.type == "definition":
            place = source.lines(first, end)
            written = highlighter.html(source.text[place.start : place.stop], place)
            yield f'<p class="definition">{written}</p>'
        elif not token.hidden:
            yield _AROUND.get(token.type) or _tag(token)
        in_cell = token.type in ("td_open", "th_open")


def _tag(token: Token) -> str:
    name, attributes = token.tag, ""
    if token.type.startswith("heading"):
        # The page has its own first heading.
        name, attributes = f"h{min(int(name[1]) + 1, 6)}", ' dir="auto"'
    if token.nesting < 0:
        return f"</{name}>"
    if name in _READ_DIRECTION:
        attributes += ' dir="auto"'
    if "start" in token.attrs:
        attributes += f' start="{int(token.attrs["start"])}"'
    if token.type == "list_item_open" and token.info and int(token.info) > 1:
        # "See item 7" must find the number that was written. Lists of all ones count themselves.
        attributes += f' value="{int(token.info)}"'
    if align := str(token.attrs.get("style", "")).partition(":")[2]:
        attributes += f' class="{escape(align)}"'
    return f"<{name}{attributes}>"


class _Inline:
    """One paragraph, heading or cell, walked from its start."""

    def __init__(self, content: str, offsets: Sequence[int], highlighter: Highlighter) -> None:
        self._content, self._offsets, self._highlighter = content, offsets, highlighter
        self._flat = content.replace("\n", " ")  # As a code span has it.
        self._at = 0
        self._closing: list[str] = []

    def html(self, tokens: Sequence[Token]) -> Iterator[str]:
        for token in tokens:
            yield self._token(token)
            self._at = token.meta.get("end", self._at)

    def _token(self, token: Token) -> str:
        match token.type:
            case "text":
                return self._text(token.content)
            case "text_special":
                return self._standing_for(token.markup, token.content)
            case "code_inline":
                self._find(token.markup)
                code = self._text(token.content)
                self._find(token.markup)
                return f"<code>{code}</code>"
            case "softbreak" | "hardbreak":
                return self._break() + ("<br>" if token.type == "hardbreak" else "")
            case "image":
                return f'<span class="picture">Picture: {self._text(token.content)}</span>'
            case "link_open":
                return self._link(token)
            case "link_close":
                return self._closing.pop()
        self._find(token.markup)
        return _tag(token)

    def _link(self, token: Token) -> str:
        self._at += 1
        address = str(token.attrs["href"])
        if not address.lower().startswith(_WEB_LINKS):
            self._closing.append("</span>")
            return f'<span class="dead-link" title="{escape(address)}">'
        self._closing.append("</a>")
        return f'<a href="{escape(address)}" target="_blank" rel="noopener noreferrer">'

    def _find(self, written: str) -> int:
        # Tokens follow each other but for a mark or two. The bound keeps a miss cheap.
        found = self._flat.find(written, self._at, self._at + len(written) + 8)
        start = max(found, self._at)
        self._at = start + len(written)
        return start

    def _text(self, text: str) -> str:
        start = self._find(text.replace("\n", " "))
        return self._highlighter.html(text, self._offsets[start : start + len(text)])

    def _standing_for(self, written: str, shown: str) -> str:
        if written == shown:  # A backslash that escapes nothing.
            return self._text(shown)
        self._find(written)
        return self._highlighter.html(shown, [*self._offsets[self._at - 1 : self._at]] * len(shown))

    def _break(self) -> str:
        start = max(self._content.find("\n", self._at), self._at)
        self._at = start + 1
        while self._content[self._at : self._at + 1] in (" ", "\t"):
            self._at += 1
        return self._highlighter.html("\n", self._offsets[start : start + 1])
