"""Keeps text that looks like Markdown or HTML as text.

Only backslashes are added, and only where a mark would take effect, because reviewers quote this
text and checks search it: "[TBD]", "snake_case" and "3 * 4" stay as they are.
"""

import re

_ANY_MARK = re.compile(r"[\\`*_<&~\[\]]")
_INLINE = re.compile(
    r"""
      \\(?=[!-/:-@\[-`{-~]|\s*$)
    | `
    | (?<!\ )\* | \*(?!\ )
    | (?P<lines>_+)
    | <(?=[A-Za-z/!?]|[^\s<>@]+@)
    | &(?=\#?\w+;)
    | ~(?=~) | (?<=~)~
    | \[(?=\^)
    | (?<=\])\(
    """,
    re.X | re.M,
)
_BLOCK = re.compile(
    r"""^(?:
        \d{1,9}(?=[.)](?:\ |$))
      | (?= \#{1,6}(?:\ |$) | > | [-+*](?:\ |$) | [-=|:][-=|:\ ]*$ | \[(?!\^)[^\]]{0,999}\]: )
    )""",
    re.X | re.M,
)


def inline(text: str) -> str:
    return _INLINE.sub(_escaped, text) if _ANY_MARK.search(text) else text


def line_starts(text: str) -> str:
    """For text already through `inline`: no line may open a heading, list, quote or rule."""
    return _BLOCK.sub(lambda found: found[0] + "\\", text)


def after_citation(text: str) -> str:
    """A bracket straight after "[^1]" would make a link of it."""
    return f"\\{text}" if text.startswith("(") else text


def _escaped(found: re.Match[str]) -> str:
    if not found["lines"]:
        return "\\" + found[0]
    start, end = found.span()
    inside_a_word = (
        found.string[start - 1 : start].isalnum() and found.string[end : end + 1].isalnum()
    )
    return found[0] if inside_a_word else "\\_" * len(found[0])
