"""Reports of outside tools: SARIF, Vale and LanguageTool, recognised by their content."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from reviewapp.core import limits
from reviewapp.core.claims import Claim, Passage
from reviewapp.core.errors import Refused
from reviewapp.core.outside import Note
from reviewapp.core.wording import counted, listed, shortened, spaced
from reviewapp.formats.tools import languagetool, sarif, vale
from reviewapp.formats.tools.placing import Placer
from reviewapp.formats.tools.values import Alert, ToolReport

__all__ = ["Placer", "ToolReport", "about_file", "notes_of", "read"]

# Each may cost a search of the text. Ten for each finding that one import may add.
_MOST_PLACES = 10 * limits.REPLY_FINDINGS
# Characters. A title fits a card, and a reason its body.
_TITLE, _WHY = 160, 2000
_FORMATS = "Stet reads SARIF 2.1, Vale's JSON (vale --output=JSON) and LanguageTool's JSON."


def read(content: bytes) -> ToolReport:
    if len(content) > limits.FILE_BYTES:
        most = limits.FILE_BYTES // limits.MEGABYTE
        raise Refused(f"This report is larger than {most} MB. Run the tool on this document alone.")
    try:
        data = json.loads(content)
    except (ValueError, RecursionError):
        raise Refused(f"This file is not JSON, or it is cut short. {_FORMATS}") from None
    if isinstance(data, dict):
        if sarif.recognises(data):
            return sarif.read(data)
        if languagetool.recognises(data):
            return languagetool.read(data)
        if vale.recognises(data):
            return vale.read(data)
    raise Refused(f"This JSON is not a report that Stet knows. {_FORMATS}")


def about_file(report: ToolReport, names: Sequence[str], chosen: str = "") -> ToolReport:
    """Of a report on several files, the part on the chosen one, or else on one of `names`."""
    files = list(dict.fromkeys(each.file for each in report.alerts if each.file))
    if not files or (len(files) == 1 and not chosen):
        return report
    wanted = [chosen] if chosen else names
    matches = (_matching(files, name, whole=bool(chosen)) for name in wanted)
    file = next((each[0] for each in matches if len(each) == 1), None)
    if file is None:
        raise Refused(f"This report is about {listed(files)}. Say which of them is this document.")
    kept = [each for each in report.alerts if each.file in (file, "")]
    others = len(report.alerts) - len(kept)
    left = [f"Left out {counted(others, 'result')} on files other than {file}."] if others else []
    return ToolReport(kept, report.notes + left)


def _matching(files: list[str], name: str, *, whole: bool) -> list[str]:
    wanted = PureWindowsPath(name).parts[0 if whole else -1 :]
    if name in files:
        return [name]
    return [each for each in files if PureWindowsPath(each).parts[-len(wanted) :] == wanted]


def notes_of(report: ToolReport, placer: Placer) -> list[Note]:
    """The same complaint about the same words is one note, with each of its places."""
    if sum(len(each.spots) or 1 for each in report.alerts) > _MOST_PLACES:
        raise Refused(
            f"This report has more than {_MOST_PLACES:,} results. Have the tool report fewer."
        )
    grouped: dict[tuple[str, Claim], dict[Passage, None]] = {}
    for alert in report.alerts:
        passages = [each for spot in alert.spots for each in placer.place(spot)]
        claim = replace(_claim(alert, is_placed=bool(passages)), quotes=_quotes(passages))
        grouped.setdefault((alert.tool, claim), {}).update(dict.fromkeys(passages))
    return [Note(tool, claim, tuple(places)) for (tool, claim), places in grouped.items()]


def _quotes(passages: Iterable[Passage]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(each.text for each in passages))


def _claim(alert: Alert, *, is_placed: bool) -> Claim:
    said = spaced(alert.message or alert.detail or alert.rule or "No message")
    title = shortened(said, _TITLE)
    parts = [said if said != title else "", alert.detail if alert.detail != said else ""]
    if alert.spots and not is_placed:
        line = alert.spots[0].line
        parts.append(f"It points at {f'line {line}' if line else 'a place'} in the tool's copy.")
    parts.append(f"({alert.tool}, {alert.rule})" if alert.rule else f"({alert.tool})")
    return Claim(alert.severity, title, shortened(" ".join(parts), _WHY))
