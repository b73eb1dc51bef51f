"""From a report's data to its blocks. All wording is settled here, before any format."""

import re
from dataclasses import fields, is_dataclass, replace
from typing import Any

from reviewapp.formats.report.blocks import Layout
from reviewapp.formats.report.findings import findings
from reviewapp.formats.report.first_page import first_page
from reviewapp.formats.report.history import history
from reviewapp.formats.report.phrases import Data

# Line ends would start new blocks in Markdown, control characters would drive a terminal, and
# direction overrides would reorder Stet's words along with the user's.
_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def lay_out(report: Data) -> Layout:
    blocks = (*first_page(report), *findings(report), *history(report))
    subtitle = f"Stet review report, revision {report['revision']}"
    layout: Layout = _on_one_line(Layout(report["document"], subtitle, blocks))
    return layout


def _on_one_line(value: Any) -> Any:
    if isinstance(value, str):
        return _BREAKS.sub(" ", value)
    if isinstance(value, tuple):
        return tuple(map(_on_one_line, value))
    if is_dataclass(value) and not isinstance(value, type):
        return replace(
            value, **{f.name: _on_one_line(getattr(value, f.name)) for f in fields(value)}
        )
    return value
