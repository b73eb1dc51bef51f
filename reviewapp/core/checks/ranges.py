"""Periods that end before they start."""

from collections.abc import Iterator
from itertools import pairwise

from reviewapp.core.checks.dates import date_key
from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.checks.written_dates import WrittenDate, written_dates
from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

_TO = r"to|until|till|through|bis(?: zum)?|(?:jusqu['’])?au|al|hasta(?: el)?"
_AND = r"and|und(?: dem)?|et(?: le)?|y(?: el)?"
_BETWEEN = r"\b(?:between|zwischen(?: dem)?|entre(?: le| el)?)"
_ENDS = (
    r",? (?:and|und|et|y) (?:will |shall )?(?:ends?|ending|expires?|finish(?:es)?|closes?|endet"
    r"|(?:se )?termin[ea]|prend fin|finaliza)(?: (?:on|am|le|el))? "
)
# "Brought forward from 9 May to 2 May" is no period.
_A_CHANGE = (
    r"\b(?:mov|chang|brought|bring|resched|shift|advanc|amend|correct|revis|back|revers|vorge|vorver"
    r"|verleg|versch|geändert|avanc|déplac|ramen|adelant|cambi|traslad|shorten|instead|updat)"
)
_YEARS = (
    r"\b(?:from|between|von|zwischen|de|entre) ((?:19|20)\d\d) (?:to|until|and|bis|und|à|et|a|y) "
    r"((?:19|20)\d\d)(?= ?(?:[.,;)]\D|\.?$))"
)
_FIRST_DAY = (
    r"(?<![\w.:/-])(\d\d?)\.?[-–](?=\Z)"
    rf"|\b(?:from|vom|du|del) (\d\d?)[a-z]{{0,2}}\.? (?:{_TO})"
)
_NEARBY = 80


def ranges(outline: Outline) -> Iterator[Fault]:
    plain, found = outline.plain, written_dates(outline.plain)
    for first, last in pairwise(found):
        if _is_period(plain, first.span, last.span) and _runs_backwards(first, last):
            yield from _fault(date_key(first), plain, (first.span[0], last.span[1]))
    for last in found:
        # "14–12 June" names its month once.
        day = (
            precedes(_FIRST_DAY, plain, last.span[0], 30) if plain[last.span[0]].isdigit() else None
        )
        if day and not last.in_digits and last.readings[0][1] < int(day[1] or day[2]) <= 31:
            yield from _fault(date_key(last), plain, (day.start(), last.span[1]))
    for match in phrases(_YEARS).finditer(plain):
        if int(match[2]) < int(match[1]):
            yield from _fault(keyed("years", match[1]), plain, match.span())


def _is_period(plain: str, first: Span, last: Span) -> bool:
    link = plain[first[1] : last[0]]
    if phrases(rf",? (?:{_TO}) (?:the )?| ?(?:[–—]|--?) ?|{_ENDS}").fullmatch(link):
        return True
    return bool(phrases(rf",? (?:{_AND}) ").fullmatch(link) and precedes(_BETWEEN, plain, first[0]))


def _runs_backwards(first: WrittenDate, last: WrittenDate) -> bool:
    pairs = [(start, end) for start in first.readings for end in last.readings]
    if len(pairs) == 4:
        pairs = list(zip(first.readings, last.readings, strict=True))
    if first.year and last.year:
        return all((last.year, end) < (first.year, start) for start, end in pairs)
    # Without both years a period may run over New Year, even for a whole year ("6 April to
    # 5 April"). Only one that goes back by several days within a month is plainly a slip.
    return all(start[0] == end[0] and end[1] < start[1] - 1 for start, end in pairs)


def _fault(key: str, plain: str, span: Span) -> Iterator[Fault]:
    start, end = span
    before = plain[max(0, start - _NEARBY) : start].rpartition("\n")[2]
    after = plain[end : end + 20].partition("\n")[0]
    if not phrases(_A_CHANGE).search(f"{before} {after}"):
        words = spaced(plain[start:end])
        why = f"In “{words}” the second date is the earlier one. Correct one of them."
        yield Fault(key, f"Period ends before it starts: {words}", why, span)
