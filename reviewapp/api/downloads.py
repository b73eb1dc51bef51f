"""Answers that are files."""

import json
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header

from reviewapp.core.wording import spaced
from reviewapp.services.reports import Exported

_WARNINGS = "Stet-Warnings"


def download(file: Exported) -> HttpResponse:
    disposition = content_disposition_header(True, spaced(file.filename))
    headers = {"Content-Disposition": disposition, _WARNINGS: json.dumps(file.warnings)}
    return HttpResponse(file.content, file.content_type, headers=headers)


def file_of(*content_types: str) -> dict[str, Any]:
    """Such an answer, for the schema."""
    about = "A JSON list of what to check before sending the file on, such as a missing font."
    answer = {
        "description": "A file",
        "content": {each.partition(";")[0]: {} for each in content_types},
        "headers": {_WARNINGS: {"description": about, "schema": {"type": "string"}}},
    }
    return {"responses": {200: answer}}
