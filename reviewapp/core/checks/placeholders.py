"""Notes and blanks that the writer meant to replace."""

import re
from collections.abc import Iterator
from functools import lru_cache

from reviewapp.core import lazy
from reviewapp.core.checks.values import Fault
from reviewapp.core.comparable import comparable
from reviewapp.core.outline import Outline

_INSTRUCTION = (
    r"insert|add|enter|fill in|your|todo|tb[acd]|tk|placeholder|citation needed|needs? \w+"
    r"|to (?:be \w+|come|follow|do|confirm)|name of|x{2,}|einfügen|ergänzen|eintragen|platzhalter"
    r"|insérer|à (?:compléter|confirmer|définir|venir|préciser)|insertar|añadir|pendiente"
    r"|por (?:confirmar|definir|completar)"
)
_LAST_WORD = (
    r"here|tb[acd]|to (?:follow|come|be (?:confirmed|added|agreed|decided|supplied))|hier|einfügen"
    r"|ergänzen|eintragen|folgt|ici|à (?:compléter|confirmer|venir)|aquí|pendiente"
)
_BLANK = (
    r"(?:\w+ ){0,2}(?:name|date|address|number|amount|link|url|e-?mail|phone|datum|betrag|adresse"
    r"|nom|montant|lien|nombre|fecha|importe|dirección|enlace)|company|client|customer|[•●?_]+"
    r"|(?:name|nom|nombre|datum|fecha|adresse|dirección|montant|importe) (?:d[eu][rsl]?\b|d['’]).+"
)
_BRACKETED = lazy.pattern(r"\\?\[([^][\n]{1,120}?)\\?\](?![(\[]|_)|\\?<([^<>\n=/@]{3,80})>")
_UNFILLED = lazy.pattern(
    rf"(?:{_INSTRUCTION})\b.*|.*\b(?:{_LAST_WORD})|{_BLANK}", re.IGNORECASE | re.DOTALL
)
_MARKER = lazy.pattern(
    r"(?<![\w/#=@-])(?:(?P<note>TODO|FIXME|TB[CD]|tb[cd]|TKTK)|(?P<filler>(?i:lorem ipsum))"
    r"|(?P<crosses>(?:X{2,12}|x{2,12})(?:[.,/][Xx]{2,4}){0,3}+|20XX)|\?{3,}+)(?![\w/]|-\w|\.\w)"
    r"|(?<!\$)\{\{ ?[\w .]{1,40}\}\}"
)
_CAPITALS = lazy.pattern(r"(?=.*[^\W\d_]{4})(?:[^\W\d]|[ '’/]){4,60}")
_STAMP = lazy.pattern(r"REDACTED|DELETED|OMITTED|RESERVED|WITHHELD|AUDIBLE|DRAFT|SEAL|OPTION|\bSIC")
_WANTS_A_WORD = lazy.pattern(
    r"(?:\b(?:of|to|at|by|for|on|with|from|is|be|the|von|an|am|bis|für|de|du|à|par|del|el|por) "
    r"|[£$€] ?)[*_]{0,2}$"
)
_LINK_DEFINITION = lazy.pattern(r"^ {0,3}\[([^][\n]{1,120})\]: *\S+(?: +\".*\")?\s*$", re.MULTILINE)
_NAMES_A_BUTTON = lazy.pattern(r"\b(?:click|press|select|tap|choose|hit)(?: on| the)? $", re.I)
# XX and XXX are also Roman numerals, a pair of chromosomes and the hidden part of a number.
_COUNTS_BEFORE = lazy.pattern(
    r"(?:\b(?i:siglos?|chapter|part|title|article|section|volume|vol\.|kapitel|chapitre|capítulo"
    r"|annex|appendix|bowl|olympiad|xix,? (?:\w+)?)|\d{4}|[Xx]{4}|46,) ?$"
)
_COUNTS_AFTER = lazy.pattern(
    r"\.? (?:century|jahrhundert|siècle|chromosom|karyotyp|and XY|or XY|\d{4}\b|x{4})", re.I
)
# "[X] days" lacks its number. At the start of a line it is a ticked box.
_UNIT_AFTER = lazy.pattern(r" ?%| (?:\w+ )?(?:(?:hour|day|week|month|year|jour|día)s|Tagen?)\b")
_MID_SENTENCE = lazy.pattern(r"[^\W\d]{2} $")
_NAMES_A_THING = lazy.pattern(r" (?:lists?|items?|comments?|apps?|markers?|notes?)\b")
_SHOUTED_AFTER = lazy.pattern(r",? [A-ZÁÉÍÓÚÑ]{2,}\b")
_SHOUTED_BEFORE = lazy.pattern(r"\b[A-ZÁÉÍÓÚÑ]{2,} $")
# How far to look for the words that explain a marker away.
_NEARBY = 20


def placeholders(outline: Outline) -> Iterator[Fault]:
    prose = outline.prose
    links = {match[1].casefold() for match in _LINK_DEFINITION.finditer(prose)}
    blanks = [match for match in _BRACKETED.finditer(prose) if _is_blank(match, links)]
    inside = {offset for match in blanks for offset in range(*match.span())}
    markers = [
        match
        for match in _MARKER.finditer(prose)
        if match.start() not in inside and not _has_a_meaning(match)
    ]
    for match in blanks + markers:
        words = outline.text[slice(*match.span())].replace("\\", "")
        yield Fault(
            comparable(words),
            f"Placeholder left in: {words}",
            f"“{words}” stands where the reader expects real content. Fill it in or take it out.",
            match.span(),
        )


def _is_blank(match: re.Match[str], links: set[str]) -> bool:
    words = (match[1] or match[2]).strip("*\\ ")
    if match.string[match.start() - 1 : match.start()] == "]" or words.casefold() in links:
        return False
    if _before(_NAMES_A_BUTTON, match) or words.casefold() in ("enter", "add", "insert", "here"):
        return False
    # In angle brackets, a bare noun is how manuals show the syntax of a command.
    if match[2] and not re.match(r"(?i)insert\b|your\b", words):
        return False
    if words in ("X", "N", "x", "n"):
        return bool(_UNIT_AFTER.match(match.string, match.end())) and _before(_MID_SENTENCE, match)
    return bool(_UNFILLED.fullmatch(words)) or _is_shouted_blank(words, match)


def _is_shouted_blank(words: str, match: re.Match[str]) -> bool:
    """Capitals in brackets, where the sentence needs a word: "payable to [LANDLORD]"."""
    if not _CAPITALS.fullmatch(words) or not words.isupper() or _STAMP.search(words):
        return False
    # A citation such as "[KNUTH]" comes again at the head of its entry.
    return _before(_WANTS_A_WORD, match) and words not in _entries(match.string)


@lru_cache(maxsize=1)
def _entries(prose: str) -> frozenset[str]:
    return frozenset(re.findall(r"(?m)^[ *.-]{0,6}\\?\[([^][\n\\]{1,60})", prose))


def _has_a_meaning(match: re.Match[str]) -> bool:
    prose, (start, end) = match.string, match.span()
    mentioned = start and prose[start - 1] in "\"“„«'‘" and prose[end : end + 1] in "\"”“»'’"
    if mentioned:
        return True
    if match["crosses"]:
        return _before(_COUNTS_BEFORE, match) or bool(_COUNTS_AFTER.match(prose, end))
    if match[0] == "TODO" and not prose.startswith(":", end):
        # In a Spanish sentence set in capitals, it is the word for "all".
        shouted = _SHOUTED_AFTER.match(prose, end) or _before(_SHOUTED_BEFORE, match)
        return bool(shouted or _NAMES_A_THING.match(prose, end))
    return False


def _before(pattern: re.Pattern[str], match: re.Match[str]) -> bool:
    return bool(pattern.search(match.string, max(0, match.start() - _NEARBY), match.start()))
