"""SARIF 2.1, the OASIS format for the results of analysis tools."""

import re
from collections import Counter
from typing import Any
from urllib.parse import unquote

from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity
from reviewapp.core.wording import counted, shortened
from reviewapp.formats.tools.values import Alert, Spot, ToolReport, at, count_at, list_at, text_at

_SEVERITIES = {"error": Severity.MAJOR, "note": Severity.POLISH, "none": Severity.POLISH}
_NO_FAULT = ("pass", "notApplicable", "informational")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
# Characters. A message's template may use one argument many times, so both are bounded.
_LONGEST_PART = 2000


def recognises(data: dict[str, Any]) -> bool:
    return "runs" in data and "version" in data


def read(data: dict[str, Any]) -> ToolReport:
    if not text_at(data, "version").startswith("2.1"):
        raise Refused("Stet reads SARIF 2.1, and this is another version. Export it as 2.1.0.")
    if not isinstance(data["runs"], list):
        raise Refused("This SARIF file has no runs, so the tool failed. Run it again.")
    report = ToolReport()
    for run in data["runs"]:
        _Run(run).read_into(report)
    return report


class _Run:
    def __init__(self, run: Any) -> None:
        self._run, self._driver = run, at(run, "tool", "driver")
        self._tool = shortened(text_at(self._driver, "name"), 100) or "An outside tool"
        parts = [self._driver, *list_at(run, "tool", "extensions")]
        self._rules = {text_at(r, "id"): r for part in parts for r in list_at(part, "rules")}

    def read_into(self, report: ToolReport) -> None:
        results, calls = at(self._run, "results"), list_at(self._run, "invocations")
        failed = any(at(each, "executionSuccessful") is False for each in calls)
        if failed or not isinstance(results, list):
            report.notes.append(f"{self._tool} did not finish, so its results may be incomplete.")
        left_out: Counter[str] = Counter()
        for result in list_at(results):
            if cause := _why_left_out(result):
                left_out[cause] += 1
            else:
                report.alerts += self._alerts(result)
        for cause, count in left_out.items():
            report.notes.append(f"Left out {counted(count, 'result')} marked as {cause}.")

    def _alerts(self, result: Any) -> list[Alert]:
        """One for each file that the result names."""
        name = text_at(result, "ruleId") or text_at(result, "rule", "id")
        index = count_at(result, "ruleIndex")
        rule = self._rules.get(name) or at(self._driver, "rules", -1 if index is None else index)
        level = text_at(result, "level") or text_at(rule, "defaultConfiguration", "level")
        spots: dict[str, list[Spot]] = {}
        for location in list_at(result, "locations"):
            place = at(location, "physicalLocation")
            spots.setdefault(self._file(place), []).extend(self._spots(place))
        said = (
            _SEVERITIES.get(level, Severity.MINOR),
            self._message(at(result, "message"), rule),
            name or text_at(rule, "id"),
            text_at(rule, "shortDescription", "text"),
        )
        return [Alert(self._tool, f, *said, tuple(s)) for f, s in (spots or {"": []}).items()]

    def _file(self, place: Any) -> str:
        index = count_at(place, "artifactLocation", "index")
        listed = text_at(self._run, "artifacts", -1 if index is None else index, "location", "uri")
        return text_at(unquote(text_at(place, "artifactLocation", "uri") or listed))

    def _spots(self, place: Any) -> list[Spot]:
        if not isinstance(region := at(place, "region"), dict):
            return []
        words = text_at(region, "snippet", "text")
        around = text_at(place, "contextRegion", "snippet", "text")
        is_clear = bool(words) and around.count(words) == 1
        before, _, after = around.partition(words) if is_clear else ("", "", "")
        keys = ("startLine", "startColumn", "endLine", "endColumn", "charOffset", "charLength")
        line, column, end_line, end_column, offset, length = (count_at(region, k) for k in keys)
        wide = text_at(self._run, "columnKind") != "unicodeCodePoints"
        return [
            Spot(words, before, after, line, column, end_line, end_column, offset, length, wide)
        ]

    def _message(self, message: Any, rule: Any) -> str:
        key = text_at(message, "id")
        template = (
            text_at(message, "text")
            or text_at(rule, "messageStrings", key, "text")
            or text_at(self._driver, "globalMessageStrings", key, "text")
            or text_at(message, "markdown")
        )
        if not list_at(message, "arguments"):
            return template

        def filled(found: re.Match[str]) -> str:
            if found[1] is None:
                return found[0][0]
            return text_at(message, "arguments", int(found[1]))[:_LONGEST_PART]

        return _PLACEHOLDER.sub(filled, template[:_LONGEST_PART])[:_LONGEST_PART]


def _why_left_out(result: Any) -> str:
    if text_at(result, "kind") in _NO_FAULT:
        return "no fault"
    if text_at(result, "baselineState") == "absent":
        return "no longer there"
    statuses = {text_at(each, "status") or "accepted" for each in list_at(result, "suppressions")}
    return "suppressed" if statuses == {"accepted"} else ""
