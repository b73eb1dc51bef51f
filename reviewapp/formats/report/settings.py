"""The checks, the constraints and the spending cap in words. Older reports lack these fields."""

from collections.abc import Iterable, Iterator
from typing import Any

from reviewapp.core.wording import counted, listed
from reviewapp.formats.report.phrases import Data

WORDED = ("constraints", "checks_off", "spending_cap", "house_rules")
_LISTS = {
    "required_sections": "required section",
    "required_phrases": "required phrase",
    "banned_phrases": "banned phrase",
}


def checks_off(report: Data) -> Iterator[str]:
    """What the latest pass ran without, which switching a check back on does not change."""
    applied = [each for each in report["passes"] if each["counts"] is not None]
    then = applied[-1].get("checks_off", []) if applied else []
    if then:
        yield f"Checks that were off in pass {applied[-1]['number']}: {_named(report, then)}."
    if since := [each for each in report.get("checks_off", []) if each not in then]:
        yield f"Checks that are off for the next review: {_named(report, since)}."


def constraints(stored: Data) -> list[str]:
    limit = stored.get("word_limit")
    phrases = [f"{label} “{each}”" for key, label in _LISTS.items() for each in stored.get(key, ())]
    return [f"a limit of {counted(limit, 'word')}", *phrases] if limit else phrases


def change(report: Data, what: str, before: Any, after: Any) -> tuple[str, str]:
    """A headline, and the detail."""
    if what == "spending_cap":
        old, new = (f"${each}" if each else "none" for each in (before, after))
        return f"The spending cap was changed from {old} to {new}.", ""
    if what == "house_rules":
        was, now = before.splitlines(), after.splitlines()
        parts = {"Removed": _only(was, now), "Added": _only(now, was)}
        quoted = {label: listed([f"“{each}”" for each in rules]) for label, rules in parts.items()}
        return "The team's changed house rules were taken up.", _parts(quoted)
    if what == "checks_off":
        off, on = (_named(report, each) for each in (_only(after, before), _only(before, after)))
        return "The checks were changed.", _parts({"Switched off": off, "Switched on": on})
    was, now = constraints(before), constraints(after)
    detail = _parts({"Removed": listed(_only(was, now)), "Added": listed(_only(now, was))})
    return "The brief's constraints were changed.", detail


def _only(these: list[str], those: list[str]) -> list[str]:
    return [each for each in these if each not in those]


def _parts(parts: dict[str, str]) -> str:
    return " ".join(f"{label}: {text}." for label, text in parts.items() if text)


def _named(report: Data, names: Iterable[str]) -> str:
    return "; ".join(report.get("check_labels", {}).get(name, name) for name in names)
