"""The ship/no-ship report, written from `queries.report.report`'s JSON and nothing else.

`layout` words it once, as `blocks`. Each format has a writer that knows only the blocks.
"""

import json
from dataclasses import dataclass

from reviewapp.core.errors import Refused
from reviewapp.core.wording import listed
from reviewapp.formats.report import html, markdown
from reviewapp.formats.report.html import STYLE_HASH
from reviewapp.formats.report.layout import lay_out
from reviewapp.formats.report.phrases import Data

__all__ = ["CONTENT_TYPES", "STYLE_HASH", "Written", "write"]

# By the format's name, which is also its file's ending.
CONTENT_TYPES = {
    "html": "text/html; charset=utf-8",
    "md": "text/markdown; charset=utf-8",
    "json": "application/json",
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
}


@dataclass(frozen=True)
class Written:
    content: bytes
    warnings: tuple[str, ...] = ()


def write(report: Data, form: str) -> Written:
    match form:
        case "html":
            return Written(html.write(lay_out(report)).encode())
        case "md":
            return Written(markdown.write(lay_out(report)).encode())
        case "json":
            return Written(json.dumps(report, indent=2).encode() + b"\n")
        case "docx":
            from reviewapp.formats.report import to_word

            return Written(to_word.write(lay_out(report)))
        case "pdf":
            # Typst is a large library, and most runs of Stet never need it.
            from reviewapp.formats.report import pdf

            return Written(*pdf.write(lay_out(report)))
    raise Refused(f"Stet can't write a report in that format. It has {listed([*CONTENT_TYPES])}.")
