"""Finds the places where a text refers to one of its own numbered parts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reviewapp.core import lazy
from reviewapp.core.claims import Span
from reviewapp.core.numbering import KIND_WORD, NUMBER, kind_of
from reviewapp.core.outline import Outline

_SPACE = r"(?:[ \u00a0]{1,2}|[ ]?\r?\n[ ]{0,8})"
_SUBPARTS = r"(?: ?\((?:\d{1,2}|[a-zA-Z]|[ivx]{2,4})\)){0,4}+"
_NOT_A_QUANTITY = r"(?![,:/]\d|-\w| ?%)"
_REFERENCE = lazy.pattern(
    rf"(?<![\w/#-])(?P<word>{KIND_WORD})(?:{_SPACE}|(?<=[§.]))"
    rf"(?P<number>{NUMBER}){_NOT_A_QUANTITY}{_SUBPARTS}"
)
_ANOTHER = lazy.pattern(
    rf"(?:,? (?:and|or|to|through|und|oder|bis|et|ou|à|y|o|a|&) |, ?| ?– ?)"
    rf"(?P<number>{NUMBER}){_NOT_A_QUANTITY}{_SUBPARTS}"
)
_THIS_DOCUMENT = (
    r"(?i:this|these|dieses|dieser|ce|cet|cette|ces|este|esta|estos|estas|(?:la |l['’])?présente?s?"
    r"|(?:la )?presente)\b|the (?:Agreement|Terms|Contract|Policy)\b(?! [A-Z]|\s(?:on|of|for)\b)"
)
_LAW = r"[A-Z][A-Za-z]{0,6}[A-Z]\b|[A-Z]\.[A-Z]\.|(?:[A-Z]\w+ ){0,3}(?:Act|Code|Regulations?)\b"
_ELSEWHERE_AFTER = lazy.pattern(
    r"(?:,? (?:Abs\.|Absatz|Satz|Nr\.|lit\.|al\.|alinéa|para\.?|paragraph) ?\w{1,3}| ff?\.){0,3}+"
    r"(?: ?\([^()\n]{1,80}\))?[*_]{0,2}+"
    rf"(?:,?\s(?:of|des|der|du|de|del)\s(?!{_THIS_DOCUMENT})"
    rf"|\s(?:to|in|from|under|zum|zur|im)\s(?!{_THIS_DOCUMENT})(?:the |our |your |their )?[A-Z\[]"
    rf"|,? \(?(?:{_LAW})| \w+(?:gesetz|ordnung)|\s(?:thereof|thereto|therein)| \(Form"
    r"|[^][\n]{0,80}\]\((?!#)|[^.\n]{0,40}\b(?:separate|separat|séparé|por separado))"
)
_ELSEWHERE_BEFORE = lazy.pattern(
    r"(?:\b[A-Z][A-Za-z]{0,6}[A-Z](?:[ -][\d:/.-]{1,12})?|[A-Z]\.[A-Z]\.|\b(?:Act|Code|Regulations?"
    r"|Directive|Convention|Constitution)(?: [\d/]{1,9})?|\b(?i:its|their|separate|former|old)"
    r"|\w['’]s|\(\d{4}\)?|et al\.|\])[,:]?\s\(?$"
)
_PLURAL = lazy.pattern(r"(?i)(?:s|x|en|te|§§)$")
_NEARBY = 40


@dataclass(frozen=True)
class Reference:
    """`kind` is one of `numbering.KINDS`. `word` is the text's own word for it."""

    kind: str
    word: str
    number: str
    span: Span


def references(outline: Outline) -> list[Reference]:
    """Leaves out whatever the text, anywhere, ascribes to another document or a law."""
    ours, elsewhere = [], set()
    for match in _REFERENCE.finditer(outline.prose):
        listed = list(_listed(match))
        if _points_elsewhere(outline.prose, match.start(), listed[-1].span[1]):
            elsewhere |= {(each.word.lower(), each.number) for each in listed}
        else:
            ours += listed
    return [each for each in ours if (each.word.lower(), each.number) not in elsewhere]


def _listed(match: re.Match[str]) -> Iterator[Reference]:
    """One reference, or each in "sections 3, 4 and 7"."""
    word, first = match["word"], match["number"]
    yield Reference(kind_of(word), word, first, match.span())
    at = match.end()
    while _PLURAL.search(word) and (more := _ANOTHER.match(match.string, at)):
        if more["number"][0].isdigit() != first[0].isdigit():
            return
        at = more.end()
        yield Reference(kind_of(word), word, more["number"], (more.start("number"), at))


def _points_elsewhere(prose: str, start: int, end: int) -> bool:
    before = _ELSEWHERE_BEFORE.search(prose, max(0, start - _NEARBY), start)
    return bool(before or _ELSEWHERE_AFTER.match(prose, end))
