"""Whether a paste is better taken from the clipboard's HTML or from its plain text."""

import re

_WORD_PROCESSOR = re.compile(
    r"schemas-microsoft-com:office|docs-internal-guid|LibreOffice|Cocoa HTML"
)
_STRUCTURE = re.compile(r"<(?:h[1-6]|li|table)[\s>]|mso-list:\s?l|role=.heading", re.I)
_PARAGRAPH = re.compile(r"<p[\s>]", re.I)
_MARKDOWN = re.compile(
    r"^(?:#{1,6} \S|```|\| ?:?---)|\*\*\w[^*\n]{0,200}\*\*|\]\([^\s()]{1,300}\)|\[\^\w{1,20}\]",
    re.M,
)


def html_says_more(html: str, plain: str) -> bool:
    """Editors of code and Markdown copy HTML too, but their plain text is the real thing."""
    structured = bool(_STRUCTURE.search(html))
    if _MARKDOWN.search(plain):
        return structured and bool(_WORD_PROCESSOR.search(html))
    return structured or bool(_PARAGRAPH.search(html))
