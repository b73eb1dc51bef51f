"""A number given in words and in digits that disagree: "thirty (45) days"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reviewapp.core.checks.number_words import values_of
from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

_MEASURES = {
    "percent": r"%|per ?cent|prozent|pour ?cent|por ciento",
    "dollars": r"(?:US)?\$|USD|(?:US )?doll?[aó]r(?:e?s)?|dólares",
    "euros": r"€|EUR|euros?",
    "pounds": r"£|GBP|pounds?(?: sterling)?",
}
_PERIODS = {
    "hours": r"hours?|stunden?|heures?|horas?|minut\w+",
    "days": r"days?|\w{0,10}tag(?:en?)?|jours?|días?",
    "weeks": r"weeks?|wochen?|semaines?|semanas?",
    "months": r"months?|monat(?:en?)?|mois|mes(?:es)?",
    "years": r"years?|jahr(?:en?)?|ans?|années?|años?",
}
_MEASURE = "|".join(_MEASURES.values())
_DIGITS = (
    rf"(?P<sign>{_MEASURE})? ?(?P<digits>\d{{1,3}}(?:[,.' ]\d{{3}}){{1,3}}|\d{{1,12}})"
    rf"(?:[.,](?:00|-))? ?(?P<unit>{_MEASURE})?"
).replace("[,.' ]", r"[,.'\x20]")
_BRACKETED = r"\(([^()\n]{1,120}+)\)"
_IN_WORDS = r"(?:in words|in worten|en lettres|en letras):? "
_PLURAL = r" (?-i:[a-z]{3,20}s)\b(?<!ss|us|is)"
_MOST_WORDS = 14


@dataclass(frozen=True)
class _Pair:
    words: str
    values: set[int]
    digits: int
    measure: str
    span: Span


def words_and_digits(outline: Outline) -> Iterator[Fault]:
    plain = outline.plain
    read = (
        _digits_in_brackets(match) or _words_in_brackets(match)
        for match in re.finditer(_BRACKETED, plain)
    )
    pairs = [pair for pair in read if pair]
    is_house_style = any(pair.digits in pair.values and pair.digits > 1 for pair in pairs)
    for pair in (pair for pair in pairs if pair.digits not in pair.values):
        unit = pair.measure or _period(plain, pair.span[1])
        # With no unit, "two (14)" may cite a source and "this one (2) that" may count off a list.
        counts = phrases(r" (?-i:[a-z])").match(plain, pair.span[1]) and pair.values != {1}
        things = min(pair.values) >= 10 and phrases(_PLURAL).match(plain, pair.span[1])
        if unit or things or (is_house_style and counts):
            yield Fault(
                # The words prevail in a contract, so it is the digits that a fix tends to change.
                keyed(unit or "number", str(min(pair.values))),
                f"Words and digits disagree: {spaced(plain[slice(*pair.span)])}",
                f"“{pair.words}” is {min(pair.values):,}, but the digits say {pair.digits:,}. "
                "Make them agree.",
                pair.span,
            )


def _digits_in_brackets(bracket: re.Match[str]) -> _Pair | None:
    digits = phrases(_DIGITS).fullmatch(bracket[1].strip())
    if not digits:
        return None
    plain, end = bracket.string, bracket.start()
    named = precedes(rf"(?<![^\W\d])(?:{_MEASURE})", plain, end, 24)
    measure = _measure(digits["sign"] or digits["unit"] or "")
    # "Twelve (40%)" gives a share, and "ten euros ($11)" a conversion.
    if measure and measure != _measure(named[0] if named else ""):
        return None
    end = named.start() if named else end
    run = precedes(r"(?<![^\W_])[^\W\d_](?:[^\W\d_]|[\x20-])*+", plain, end, 160)
    starts = [word.start() for word in re.finditer(r"[^\W_]+", run[0])] if run else []
    for start in starts[-_MOST_WORDS:]:
        assert run
        words = spaced(run[0][start:])
        # In "2 million (2,000,000)" and "half a million" the words are only part of the number.
        at = run.start() + start
        if values := values_of(words):
            if precedes(r"\d|\b(?:half|quarter)(?: of)? an?|\bpoint", plain, at, 20):
                return None
            unit = _measure(named[0]) if named else ""
            return _Pair(words, values, _whole(digits), unit, (at, bracket.end()))
    return None


def _words_in_brackets(bracket: re.Match[str]) -> _Pair | None:
    plain, start = bracket.string, bracket.start()
    if not plain[max(0, start - 10) : start].strip().strip("%€$£ EURuroSDGBP")[-1:].isdigit():
        return None
    inner = phrases(rf"(?:{_IN_WORDS})?(.+?)(?: (?:{_MEASURE}))?").fullmatch(spaced(bracket[1]))
    values = values_of(inner[1]) if inner else set()
    digits = precedes(rf"(?<![\w.,]){_DIGITS}", plain, start) if values else None
    # "5 (million)" gives a scale.
    if not inner or not digits or phrases(r"thousand|million|billion").fullmatch(inner[1]):
        return None
    first = digits.start("sign" if digits["sign"] else "digits")
    measure = _measure(digits["sign"] or digits["unit"] or "")
    return _Pair(inner[1], values, _whole(digits), measure, (first, bracket.end()))


def _whole(digits: re.Match[str]) -> int:
    return int(re.sub(r"\D", "", digits["digits"]))


def _measure(words: str) -> str:
    return next((name for name, s in _MEASURES.items() if phrases(s).fullmatch(words.strip())), "")


def _period(plain: str, at: int) -> str:
    units = (_PERIODS | _MEASURES).items()
    after = plain[at : at + 60]
    found = (n for n, s in units if phrases(rf"(?: |-)(?:\w+ ){{0,2}}(?:{s})(?!\w)").match(after))
    return next(found, "")
