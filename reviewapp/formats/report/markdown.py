"""CommonMark with GitHub's tables."""

import re
from typing import assert_never

from reviewapp.formats.report.blocks import (
    Banner,
    Block,
    Bullets,
    Card,
    Chart,
    Facts,
    Heading,
    Layout,
    Line,
    Paragraph,
    Run,
    Table,
)

# Stricter than the readers' escaping, since this file goes to renderers that Stet doesn't know:
# they also make mathematics of "$", and links of bare addresses.
_MARKS = re.compile(r"[\\`*_<>&~\[\]|#$@{}]|:(?=//)|(?<=www)\.", re.I)
_OPENS_A_BLOCK = re.compile(r"^(?:\d+(?=[.)])|(?=[-+=]))")


def write(layout: Layout) -> str:
    head = [f"# {_text(layout.title)}", _text(layout.subtitle)]
    return "\n\n".join([*head, *map(_block, layout.blocks)]) + "\n"


def _text(text: str) -> str:
    return _MARKS.sub(r"\\\g<0>", text)


def _run(run: Run) -> str:
    if run.style == "code" and run.text.isalnum():
        return f"`{run.text}`"
    return f"**{_text(run.text.strip())}**" if run.style == "strong" else _text(run.text)


def _line(line: Line) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", "".join(map(_run, line)).strip())


def _block(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(line):
            return _line(line)
        case Bullets(items):
            return "\n".join(f"- {_line(item)}" for item in items)
        case Banner(title, _, lines):
            return "\n\n".join([f"## {_text(title)}", *map(_line, lines)])
        case Facts(facts):
            rows = (f"- **{_text(f.label)}:** {' '.join(map(_line, f.lines))}" for f in facts)
            return "\n".join(rows)
        case Card():
            return _card(block)
        case Table():
            return _table(block)
        case Chart():
            return _table(block.as_table())
    assert_never(block)


def _card(card: Card) -> str:
    quotes = (
        f"> “{_text(each.text)}”" + (f" ({_text(each.address)})" if each.address else "")
        for each in card.quotes
    )
    head = [f"#### {_text(card.title)}", f"**{_text(card.status)}** · {_text(card.about)}"]
    parts = [*head, _line((Run(card.why),)), *quotes, *map(_line, card.notes)]
    return "\n\n".join(filter(None, parts))


def _table(table: Table) -> str:
    head, *rows = (f"| {' | '.join(map(_text, row))} |" for row in (table.head, *table.rows))
    return "\n".join([head, "|" + "---|" * len(table.head), *rows])
