"""LanguageTool's JSON. It is written by Java, so every offset counts UTF-16 units."""

from typing import Any

from reviewapp.core.vocabulary import Severity
from reviewapp.core.wording import listed
from reviewapp.formats.tools.values import Alert, Spot, ToolReport, at, count_at, list_at, text_at

# It rates nothing, so its kind of issue decides. All other kinds are real errors.
_STYLE = {"style", "register", "locale-violation", "typographical", "whitespace", "formatting"}
# It can offer dozens of spellings, best first.
_MOST_SUGGESTIONS = 3


def recognises(data: dict[str, Any]) -> bool:
    matches = data.get("matches")
    return isinstance(matches, list) and all(at(each, "offset") is not None for each in matches)


def read(data: dict[str, Any]) -> ToolReport:
    report = ToolReport([_alert(each) for each in data["matches"]])
    if at(data, "warnings", "incompleteResults"):
        report.notes.append("LanguageTool says that it stopped before the end of the text.")
    return report


def _alert(match: Any) -> Alert:
    offered = list_at(match, "replacements")[:_MOST_SUGGESTIONS]
    suggestions = [f"“{text_at(each, 'value')}”" for each in offered]
    return Alert(
        "LanguageTool",
        "",
        Severity.POLISH if text_at(match, "rule", "issueType") in _STYLE else Severity.MINOR,
        text_at(match, "message"),
        text_at(match, "rule", "id"),
        f"It suggests {listed(suggestions)}." if suggestions else "",
        (_spot(match),),
    )


def _spot(match: Any) -> Spot:
    units = text_at(match, "context", "text").encode("utf-16-le")
    start = 2 * (count_at(match, "context", "offset") or 0)
    end = start + 2 * (count_at(match, "context", "length") or 0)
    parts = (units[start:end], units[:start], units[end:])
    words, before, after = (part.decode("utf-16-le", "ignore") for part in parts)
    offset, length = count_at(match, "offset"), count_at(match, "length")
    return Spot(words, before, after, offset=offset, length=length, is_utf16=True)
