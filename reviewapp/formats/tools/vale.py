"""`vale --output=JSON`: each file's path, with a list of its alerts."""

from typing import Any

from reviewapp.core.vocabulary import Severity
from reviewapp.formats.tools.values import Alert, Spot, ToolReport, at, count_at, text_at

_SEVERITIES = {"error": Severity.MAJOR, "warning": Severity.MINOR, "suggestion": Severity.POLISH}


def recognises(data: dict[str, Any]) -> bool:
    """With nothing to report, Vale writes an empty object."""
    return all(
        isinstance(alerts, list) and all(at(each, "Check") is not None for each in alerts)
        for alerts in data.values()
    )


def read(data: dict[str, Any]) -> ToolReport:
    return ToolReport([_alert(file, each) for file, alerts in data.items() for each in alerts])


def _alert(file: str, alert: Any) -> Alert:
    last = count_at(alert, "Span", 1)  # Vale's span includes its last column.
    spot = Spot(
        text_at(alert, "Match"),
        line=count_at(alert, "Line"),
        column=count_at(alert, "Span", 0),
        end_column=None if last is None else last + 1,
    )
    return Alert(
        "Vale",
        text_at(file),
        _SEVERITIES.get(text_at(alert, "Severity"), Severity.MINOR),
        text_at(alert, "Message"),
        text_at(alert, "Check"),
        text_at(alert, "Description"),
        (spot,),
    )
