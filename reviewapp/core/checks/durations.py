"""A length of time that its own two dates or times don't bear out."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise

from reviewapp.core.checks.dates import exists
from reviewapp.core.checks.number_words import SMALL_NUMBER, values_of
from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.checks.written_dates import WrittenDate, written_dates
from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

# In minutes, each with how far off it may be: either end may be counted, and months vary.
_DAY = 24 * 60
_UNITS = {
    r"minute[sn]?|minutos": (1, 1),
    r"hours?|stunden|heures|horas": (60, 30),
    r"days?|tagen?|jours|días": (_DAY, _DAY),
    r"nights?|nächte|nuits|noches": (_DAY, 0),
    r"weeks?|wochen|semaines|semanas": (7 * _DAY, 6 * _DAY),
    r"months?|monaten?|mois|meses": (43_830, 20 * _DAY),
    r"years?|jahren?|ans|años": (525_960, 180 * _DAY),
}
_LENGTH = (
    rf"(?P<length>(?<![\w.,–-])(?P<number>\d{{1,3}}|{SMALL_NUMBER})(?: \(\d+\))?(?: |-)"
    rf"(?P<unit>{'|'.join(_UNITS)}))\b"
)
_FROM = r"(?:from|vom|von|du|de|del|desde(?: el)?|(?:start|beginn|commenc)ing(?: on| at)?)"
_TO = (
    r",? (?:to|until|till|through|bis(?: zum)?|au|à|al?|hasta(?: el)?"
    r"|and end(?:s|ing|ed)(?: on| at)?) | ?[–—-] ?"
)
_BEFORE = (
    rf"(?:\b(?:for|last(?:s|ed|ing)?|is|of|für|dauert|pendant|dure|durante|dura|an?|the|this) )"
    rf"{_LENGTH}(?:(?<!s) [^\W\d]+(?: (?:runs|running|will run))?)?(?:,? {_FROM} | \((?:{_FROM} )?)"
)
_AFTER = (
    r"(?: ?\(|, (?:a (?:total|period|term) of|that is,?|i\.e\.,?|lasting|also|soit|es decir,?) )"
    rf"{_LENGTH}(?= ?[).,;]| in (?:all|total))"
)
_UNTIL = (
    r"(?:,| and|, and)? (?:until|(?:will |shall )?(?:end(?:s|ing)?|expir(?:es?|ing)|finish(?:es)?)"
    r"(?: on)?) "
)
_BETWEEN = rf",? (?:and )?(?:will |shall )?(?:run|last|continue|take)s? (?:for )?{_LENGTH}{_UNTIL}"
_TIME = (
    r"(?<![\w:.,])(?P<hour>[012]?\d)(?:(?:[:.]| ?h ?)(?P<minute>[0-5]\d))?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?| ?(?P<clock>uhr|h)\b)?(?![\w%]|[:.]\d)"
)
# With any of these, the time counted is not the whole of the period.
_PART_OF_IT = (
    r"\b(?:break|lunch|except|exclud|holiday|every|each|per\b|within|notice|up to|least|any|slot"
    r"|pause|außer|jede|sauf|chaque|descanso|cada|salvo|local time)"
)
_NEARBY = 90


def durations(outline: Outline) -> Iterator[Fault]:
    plain = outline.plain
    for first, last in pairwise(written_dates(plain)):
        spanned = phrases(_BETWEEN).fullmatch(plain, first.span[1], last.span[0])
        if spanned or phrases(f"{_TO}|{_UNTIL}").fullmatch(plain, first.span[1], last.span[0]):
            lengths = [n * _DAY for n in _days(first, last)]
            yield from _compared(plain, (first.span[0], last.span[1]), lengths, spanned)
    times = (each for each in phrases(_TIME).finditer(plain) if each.lastgroup != "hour")
    for start, end in pairwise(times):
        linked = phrases(_TO).fullmatch(plain, start.end(), end.start())
        if linked and bool(start["half"]) == bool(end["half"]):
            minutes = (_minutes(end) - _minutes(start)) % _DAY
            # "From 9:00 to 1:00" may be on a twelve-hour clock.
            lengths = [minutes] if start["half"] else [minutes % (_DAY // 2), minutes]
            yield from _compared(plain, (start.start(), end.end()), lengths)


def _minutes(time: re.Match[str]) -> int:
    hour = int(time["hour"])
    hour = hour % 12 + 12 * (time["half"].lower() == "p") if time["half"] else hour
    return hour * 60 + int(time["minute"] or 0)


def _days(first: WrittenDate, last: WrittenDate) -> list[int]:
    """The days between two dates, then the weekdays among them if the period is short."""
    if len(first.readings) > 1 or len(last.readings) > 1:
        return []
    (start,), (end,) = first.readings, last.readings
    # Without a year, the answer may be a leap day out, which the margin for days covers.
    year = first.year or (last.year or 2002) - (end < start)
    last_year = last.year or year + (end < start)
    if not (exists(year, *start) and exists(last_year, *end)):
        return []
    days = (date(last_year, *end) - date(year, *start)).days
    if not 0 < days < 60:
        return [days] * (days > 0)
    if not (first.year or last.year):
        return [days, days + 1 - 2 * ((days + 3) // 7)]
    week = (date(year, *start) + timedelta(each) for each in range(days + 1))
    return [days, sum(day.weekday() < 5 for day in week)]


def _compared(
    plain: str, period: Span, lengths: list[int], within: re.Match[str] | None = None
) -> Iterator[Fault]:
    start, end = period
    stated = within or phrases(_AFTER).match(plain, end) or precedes(_BEFORE, plain, start, _NEARBY)
    if not stated or not lengths:
        return
    before = re.split(r"\n|\. ", plain[max(0, start - _NEARBY) : start])[-1]
    after = re.split(r"\n|\. ", plain[end : end + _NEARBY])[0]
    size, margin = next(v for k, v in _UNITS.items() if phrases(k).fullmatch(stated["unit"]))
    number = stated["number"]
    said = size * (int(number) if number.isdecimal() else min(values_of(number), default=0))
    # Hours within a run of days, or a short slot in a long opening, are not its length.
    comparable = lengths[0] / 2 <= said <= lengths[0] * 2 and (size < _DAY) == (lengths[0] < _DAY)
    if not comparable or phrases(_PART_OF_IT).search(f"{before} {after}"):
        return
    # Weekends may be left out of a count of days, but not of nights or weeks.
    lengths = lengths if margin and size <= _DAY else lengths[:1]
    if all(abs(said - each) > margin for each in lengths):
        words, length = spaced(plain[start:end]), spaced(stated["length"])
        span = (min(start, stated.start("length")), max(end, stated.end("length")))
        fact = f"{'The period' if within else words} is {_in_words(lengths[0], size)}"
        why = f"{fact}, but the text says “{length}”. Correct the length or one of its ends."
        key = keyed("times" if size < _DAY else "dates", " ".join(words.lower().split()[:2]))
        yield Fault(key, f"{fact}, not {length}", why, span)


def _in_words(minutes: int, size: int) -> str:
    if minutes < _DAY:
        return f"{minutes // 60} h {minutes % 60} min" if size > 1 else f"{minutes} minutes"
    days = minutes // _DAY
    return f"about {round(days / 30.44)} months" if size > 7 * _DAY else f"{days} days"
