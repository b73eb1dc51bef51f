"""Shares of one whole that don't make 100%."""

import re
from collections.abc import Iterator
from decimal import Decimal

from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.tables import Amounts, Cell, Table, label_of, readings, tables
from reviewapp.core.checks.totals import is_total
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline

_SHARE = (
    r"\b(?:share|weight(?:ing)?|allocation|split|proportion|of (?:the )?(?:total|budget)|anteil"
    r"|gewichtung|part|répartition|pondération|cuota|reparto|peso)\b"
)
_DIVIDED = (
    r"\b(?:split|divided|allocated|apportioned|breaks? down|breakdown|weighted|made up of"
    r"|aufgeteilt|verteil\w+|répart\w+|repart\w+|divide)\b"
)
_INCOMPLETE = (
    r"\b(?:rest|remain\w+|balance|top|largest|main|including|up from|down from|compared|than|up to"
    r"|more than one|multiple|übrig\w*|restlich\w*|mehrfach\w*|reste|dont|resto|principa\w+)\b"
)
_PERCENT = r"(?<![\d.,])(\d{1,3}(?:[.,]\d{1,2})?) ?(?:%|per ?cent|prozent|pour cent|por ciento)"
# "The remaining 20%" says that the shares before it and this one are the whole.
_THE_REST = r"\b(?:remaining|restlichen|übrigen|verbleibenden) $"
_FRACTIONS = {"half|die hälfte": 50, "a quarter|ein viertel": 25, "a fifth|ein fünftel": 20}
# Unless a total of 100% is stated, a sum further off than this was never meant to be the whole.
_MEANT_AS_WHOLE = 15
# With fewer, too few rows are left to show what the column means.
_FEWEST_ROWS = 4


def shares(outline: Outline) -> Iterator[Fault]:
    for table in tables(outline):
        start = table.rows[0][0].span[0]
        lead = outline.plain[max(0, start - 200) : start]
        for column in range(1, len(table.head)):
            yield from _in_column(table, column, lead)
            yield from _against_amounts(table, column)
    for start, end in outline.sentences:
        sentence = outline.plain[start:end]
        found = list(phrases(_PERCENT).finditer(sentence))
        if found and precedes(_THE_REST, sentence, found[-1].start(), 20):
            yield from _with_the_rest(sentence, found, start)
        elif len(found) > 2 and phrases(_DIVIDED).search(sentence):
            values = [Decimal(each[1].replace(",", ".")) for each in found]
            span = (start + found[0].start(), start + found[-1].end())
            if not phrases(_INCOMPLETE).search(sentence):
                key = keyed("sentence", str(values[0]))
                yield from _fault(key, Amounts(values, "%", "."), span, stated=False)


def _with_the_rest(sentence: str, found: list[re.Match[str]], start: int) -> Iterator[Fault]:
    named = {each.start(): Decimal(each[1].replace(",", ".")) for each in found}
    for words, share in _FRACTIONS.items():
        fractions = phrases(rf"\b(?:{words})\b(?!-)").finditer(sentence, 0, found[-1].start())
        named |= {each.start(): Decimal(share) for each in fractions}
    if len(named) > 1:
        values = [named[at] for at in sorted(named)]
        span = (start + min(named), start + found[-1].end())
        key = keyed("sentence", str(values[0]))
        yield from _fault(key, Amounts(values, "%", "."), span, stated=False)


def _in_column(table: Table, column: int, lead: str) -> Iterator[Fault]:
    name, key = table.head[column], keyed("table", table.name)
    parts: list[Cell] = [row[column] for row in table.rows if not is_total(row)]
    ends = [row[column] for row in table.rows if is_total(row)]
    read = readings(parts)
    if len(parts) < 2 or len(ends) > 1 or not read or not (read[0].unit == "%" or "%" in name):
        return
    amounts = Amounts(read[0].values, "%", read[0].mark)
    if any(re.match(r"(?i)\W*(?:of which|davon|dont)\b", row[0].words) for row in table.rows):
        return
    if ends and re.fullmatch(r"100(?:[.,]0+)? ?%?", ends[0].words):
        # A column of rates may also read 100% in every row, or nearly.
        if sum(amounts.values) < 75 * len(parts):
            yield from _fault(key, amounts, ends[0].span, stated=True)
    elif phrases(_SHARE).search(name) or phrases(_DIVIDED).search(lead):
        span = (parts[0].span[0], parts[-1].span[1])
        if not phrases(_INCOMPLETE).search(lead):
            yield from _fault(key, amounts, span, stated=False)


def _against_amounts(table: Table, column: int) -> Iterator[Fault]:
    """The other rows show that a column gives each amount's share of the column before it."""
    rows = [row for row in table.rows if not is_total(row)]
    stated, amounts = (readings([row[at] for row in rows]) for at in (column, column - 1))
    if not stated or not amounts or "%" not in stated[0].unit + table.head[column]:
        return
    whole, given = sum(amounts[0].values, Decimal(0)), stated[0]
    if len(rows) < _FEWEST_ROWS or whole <= 0 or amounts[0].unit == "%" or amounts[0].step < 1:
        return
    made = [100 * value / whole for value in amounts[0].values]
    wrong = [at for at, value in enumerate(made) if abs(value - given.values[at]) > given.step]
    # A share that spoils the sum is reported as that, and a swap of two leaves the sum right.
    adds_up = abs(sum(given.values, Decimal(0)) - 100) <= given.step * len(rows) / 2
    for at in wrong if adds_up and len(wrong) * 2 <= len(rows) else ():
        cell, share = rows[at][column], Amounts([], "%", given.mark).show(round(made[at], 1))
        fact = f"{rows[at][column - 1].words} is {share} of its column"
        why = f"{fact}, but the row says {cell.words}. Correct the share or the amount."
        yield Fault(keyed("row", label_of(rows[at])), f"{fact}, not {cell.words}", why, cell.span)


def _fault(key: str, amounts: Amounts, span: Span, *, stated: bool) -> Iterator[Fault]:
    total = sum(amounts.values, Decimal(0))
    off = abs(total - 100)
    if off > amounts.step * len(amounts.values) / 2 and (stated or off <= _MEANT_AS_WHOLE):
        shown = amounts.show(total)
        why = f"The shares make {shown}, further from 100% than rounding explains. Correct them."
        yield Fault(key, f"Shares add up to {shown}, not 100%", why, span)
