"""Wording that the parts of a report share."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from reviewapp.core.vocabulary import Severity

# The whole of `queries.report.report`, or a part of it.
Data = Mapping[str, Any]


def day(moment: str) -> str:
    parsed = datetime.fromisoformat(moment)
    return f"{parsed.day} {parsed:%B %Y}"


def minute(moment: str) -> str:
    return f"{day(moment)} at {datetime.fromisoformat(moment):%H:%M} UTC"


def who(act: Data) -> str:
    return f"{act['by']}, {day(act['at'])}"


def reviewer(look: Data) -> str:
    name, model = look["reviewer"], look["model"]
    match look["kind"]:
        case "paste":
            return f"Pasted reply from {model}" if model else "Pasted reply"
        case "checks":
            return "The checks"
        case "person":
            return f"{name} (own read)"
    return name if model in ("", name) else f"{name} ({model})"


def highest_rating(finding: Data) -> Severity:
    ratings = (Severity(each["severity"]) for each in finding["ratings"])
    return max(ratings, key=lambda severity: severity.rank)
