"""Dates that don't exist, or that fall on another day of the week than the text says."""

import re
from calendar import monthrange
from collections.abc import Iterator
from datetime import date

from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.checks.written_dates import MONTHS, WEEKDAYS, WrittenDate, written_dates
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

# Before this, English-speaking countries counted days by the Julian calendar.
_GREGORIAN = 1753
_A_LEAP_YEAR = 2000
# A date without a year takes that of full dates this many months away. At six, either year fits.
_NEAR_MONTHS = 4
_LONG_AGO = (
    r"\b(?:since|born|birth|founded|established|seit|geboren|depuis|née?|desde)\b[^.\n]{0,12}"
)
_ANOTHER_YEAR = (
    r"\b(?:(?:last|next|previous|following) year|(?:letzt|nächst|vorig)\w+ jahr"
    r"|an(?:née)? (?:derni|proch)|año (?:pasado|próximo)|próximo año)"
)
_NEARBY = 150


def dates(outline: Outline) -> Iterator[Fault]:
    plain, found = outline.plain, written_dates(outline.plain)
    years = _years_by_month(found, plain)
    guessed: list[Fault | None] = []
    for each in found:
        if not any(exists(each.year, *reading) for reading in each.readings):
            yield _impossible(each, plain)
        elif each.weekday is None:
            continue
        elif each.year:
            yield from filter(None, [_wrong_weekday(each, each.year, plain)])
        elif year := _plain_year(each, years, plain):
            guessed.append(_wrong_weekday(each, year, plain))
    # If several weekdays are all wrong for the year, it is the year that we have wrong.
    if None in guessed or len({fault.title for fault in guessed if fault}) == 1:
        yield from filter(None, guessed)


def exists(year: int | None, month: int, day: int) -> bool:
    return 1 <= month <= 12 and 1 <= day <= monthrange(year or _A_LEAP_YEAR, month)[1]


def date_key(written: WrittenDate) -> str:
    month, day = written.readings[0]
    return keyed(f"month {min(month, 13)}", str(day))


def _impossible(written: WrittenDate, plain: str) -> Fault:
    words, (month, _) = spaced(plain[slice(*written.span)]), written.readings[0]
    reason = f"There is no month {month}"
    if 1 <= month <= 12:
        name = f"{MONTHS[month - 1].split()[0]} {written.year or ''}".strip()
        most = "at most " * (month == 2 and not written.year)
        reason = f"{name} has {most}{monthrange(written.year or _A_LEAP_YEAR, month)[1]} days"
    why = f"{reason}, so “{words}” is not a date. Correct it."
    return Fault(date_key(written), f"There is no {words}", why, written.span)


def _wrong_weekday(written: WrittenDate, year: int, plain: str) -> Fault | None:
    days = [date(year, *reading) for reading in written.readings if exists(year, *reading)]
    if not days or year < _GREGORIAN or any(day.weekday() == written.weekday for day in days):
        return None
    facts = " and ".join(
        f"{day.day} {MONTHS[day.month - 1].split()[0]} {year} is a "
        f"{WEEKDAYS[day.weekday()].split()[0]}"
        for day in days
    )
    taken = "" if written.year else " (the year is that of the text’s other dates)"
    words = spaced(plain[slice(*written.span)])
    why = f"The text says “{words}”, but {facts}{taken}. Correct the weekday or the date."
    return Fault(date_key(written), facts, why, written.span)


def _years_by_month(found: tuple[WrittenDate, ...], plain: str) -> dict[int, set[int]]:
    """For each month, the years in which it lies near one of the text's full dates."""
    years: dict[int, set[int]] = {month: set() for month in range(1, 13)}
    for each in found:
        if each.year and not precedes(_LONG_AGO, plain, each.span[0]):
            for month, _ in each.readings:
                for near in range(month - 1 - _NEAR_MONTHS, month + _NEAR_MONTHS):
                    years[near % 12 + 1].add(each.year + near // 12)
    return years


def _plain_year(written: WrittenDate, years: dict[int, set[int]], plain: str) -> int | None:
    candidates = years[written.readings[0][0]]
    start, end = written.span
    before, after = plain[max(0, start - _NEARBY) : start], plain[end : end + _NEARBY]
    around = f"{before.rpartition(chr(10))[2]} {after.partition(chr(10))[0]}"
    named = set(map(int, re.findall(r"\b(?:1[6-9]|20)\d\d\b", around)))
    if len(candidates) != 1 or named - candidates or phrases(_ANOTHER_YEAR).search(around):
        return None
    return min(candidates)
