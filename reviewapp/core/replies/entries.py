"""Turns one entry of a list of findings into a claim."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reviewapp.core import lazy
from reviewapp.core.claims import Claim
from reviewapp.core.replies import wording
from reviewapp.core.vocabulary import Severity
from reviewapp.core.wording import spaced

# Fits one line of the ledger. A longer title is shortened there and kept whole in the reason.
_TITLE_LENGTH = 160

QUOTED = lazy.pattern(
    r'"([^"\n]{1,1000})"|“([^“”\n]{1,1000})”|„([^„“”\n]{1,1000})[“”]|«([^«»\n]{1,1000})»'
    r"|「([^「」\n]{1,1000})」|`([^`\n]{1,1000})`"
    r"|(?<!\w)['‘](\w(?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,300})['’](?!\w)"
)
# What follows these is the reviewer's own wording, and would wrongly count as an invented quote.
_PROPOSES = lazy.pattern(
    r"(?:\bshould (?:be|read|say)|\b(?:change|correct|reword|rewrite)(?: it| this)? (?:to|as)"
    r"""|["”'’`] (?:to|with)|\breplace(?: it| this)? with|\b(?:use|try|write|add|suggest\w*|fix)"""
    r"|\be\.g\.|\bsuch as|→|->)[\s:,*]*$",
    re.IGNORECASE,
)
_FIRST_SENTENCE = lazy.pattern(r".+?(?:(?<!\d)[.!?](?=\s)|[。\n]|\Z)")


def claim_from(entry: object, unrated: Severity) -> Claim | None:
    """None only if the entry holds no words at all."""
    if isinstance(entry, dict):
        return _from_fields({wording.key_name(key): each for key, each in entry.items()}, unrated)
    words = " ".join(strings(entry))
    label, colon, rest = words.partition(":")
    severity = wording.severity_named(label) if colon and rest else None
    return titled(severity or unrated, "", rest if severity else words, quotes_in(words))


def titled(severity: Severity, title: str, why: str, quotes: Sequence[str]) -> Claim | None:
    """A claim with a title of one short line, taken from its other words if it has none."""
    title, why = spaced(title), why.strip()
    if not title and (first := _FIRST_SENTENCE.match(why or " ".join(quotes))):
        title = first[0].strip()
    if len(title) > _TITLE_LENGTH:
        why = why if title in why else f"{title} {why}".strip()
        title = title[: _TITLE_LENGTH - 1].rstrip() + "…"
    return Claim(severity, title, why, tuple(dict.fromkeys(quotes))) if title else None


def quotes_in(words: str) -> list[str]:
    return [
        quote
        for match in QUOTED.finditer(words)
        if (quote := match[match.lastindex or 0].strip())
        and not _PROPOSES.search(words, max(0, match.start() - 30), match.start())
    ]


def strings(value: object) -> Iterator[str]:
    """Every piece of text in a JSON value."""
    if isinstance(value, str) and value.strip():
        yield value.strip()
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from strings(each)


def _from_fields(fields: dict[str, object], unrated: Severity) -> Claim | None:
    severity = wording.severity_in(_take(fields, wording.SEVERITY))
    quotes = [quote for key in wording.QUOTES for quote in _quotes(fields.pop(key, None))]
    title = _take(fields, wording.TITLE)
    # Under names not known here, whatever else the entry says is its reason.
    why = _take(fields, wording.WHY) or " ".join(strings(fields))
    return titled(severity or unrated, title, why, quotes)


def _take(fields: dict[str, object], keys: Sequence[str]) -> str:
    for key in keys:
        if words := " ".join(strings(fields.pop(key, None))):
            return words
    return ""


def _quotes(value: object) -> Iterator[str]:
    if isinstance(value, list):
        for each in value:
            yield from _quotes(each)
    elif isinstance(value, Mapping):
        yield from strings(value.get("text") or value.get("quote") or value)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield str(value)
    elif isinstance(value, str) and value.strip().casefold() not in ("", "n/a", "-", "—"):
        yield value.strip()
