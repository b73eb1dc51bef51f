"""Totals that are not the sum of their column or row."""

from collections.abc import Iterator
from decimal import Decimal
from math import prod

from reviewapp.core.checks.patterns import phrases
from reviewapp.core.checks.tables import Amounts, Cell, Table, label_of, readings, tables
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.outline import Outline

_TOTAL = (
    r"^(?:(?:grand|overall|sub)-? ?)?(?:totale?s?|totaux|sum|summe|gesamt\w*|insgesamt|suma)\b"
    r"|\b(?:sub-?|sous-)?total(?: ?\([^()]*\))? ?:?$|^(?:zwischen|end)summe"
)
_NOT_SUMMED = (
    r"\b(?:average|mean|median|rate|ratio|per|each|unit|max\w*|min\w*|year$|date|no\.$|id|code"
    r"|cumulative|running|balance|change|growth|unique|durchschnitt\w*|einzelpreis|pro|moyenne"
    r"|taux|unitaire|promedio|tasa|unitario)(?!\w)"
)
_OF_WHICH = r"^\W*(?:of which|including|thereof|davon|darunter|dont|de los cuales)\b"
_TAKEN_OFF = r"\b(?:less|minus|discount|rebate|credit|paid|rabatt|abzüglich|remise|descuento)\b"
# Row totals are tried against each run of columns before them, so wider tables are passed over.
_WIDEST = 30


def totals(outline: Outline) -> Iterator[Fault]:
    for table in tables(outline):
        columns = [at for at in range(1, len(table.head)) if readings([r[at] for r in table.rows])]
        # Labels are reworded and amounts corrected, but a column keeps its place among the figures.
        for place, column in enumerate(reversed(columns), 1):
            yield from _down(table, column, keyed(f"column {place}", table.name))
        if len(columns) <= _WIDEST:
            yield from _across(table, columns)


def is_total(row: list[Cell]) -> bool:
    label = next((cell.words for cell in row if cell.words), "")
    return len(label) < 80 and bool(phrases(_TOTAL).search(label))


def _slack(amounts: Amounts, count: int, rounded: bool) -> Decimal:
    """Whole numbers are exact unless said to be rounded. Others may be half a digit out."""
    inexact = rounded or amounts.step < 1 or amounts.unit in ("%", "k", "m", "bn")
    return amounts.step * (count + 1) / 2 if inexact else Decimal(0)


def _down(table: Table, column: int, key: str) -> Iterator[Fault]:
    name = table.head[column]
    rows = [row for row in table.rows if not phrases(_OF_WHICH).search(row[0].words)]
    if phrases(_NOT_SUMMED).search(name) and not any(
        phrases(_TOTAL).search(word) or word.lower() in ("cost", "amount") for word in name.split()
    ):
        return
    read = readings([row[column] for row in rows])
    # A share column's total is the business of the check on shares.
    if not read or read[0].unit == "%" or "%" in name:
        return
    # Totals that head their groups come before the rows they cover.
    if is_total(rows[0]):
        return
    wrong = [dict(_wrong_totals(rows, amounts, table.rounded)) for amounts in read]
    for at, (right, may_be_average) in wrong[0].items():
        if not may_be_average and all(at in each for each in wrong):
            cell, added = rows[at][column], read[0].show(right)
            what = f"The amounts under “{name}”" if name else "The amounts"
            why = f"{what} add up to {added}, but the total says {cell.words}. Correct it."
            yield Fault(key, f"Total is {cell.words}, but the sum is {added}", why, cell.span)


def _wrong_totals(
    rows: list[list[Cell]], amounts: Amounts, rounded: bool
) -> Iterator[tuple[int, tuple[Decimal, bool]]]:
    """A total may cover the rows since the last one, carry that one on, or gather all before it."""
    since: list[Decimal] = []
    is_money = bool(phrases(r"[$£€¥]|eur|usd|gbp|chf").search(amounts.unit))
    items = stated = last = taken_off = Decimal(0)
    slack = _slack(amounts, len(rows), rounded)
    for at, (row, value) in enumerate(zip(rows, amounts.values, strict=True)):
        if not is_total(row):
            since += [value] if value else []
            taken_off += 2 * value if phrases(_TAKEN_OFF).search(row[0].words) else 0
            continue
        own = sum(since, Decimal(0))
        items += own
        sums = [own, last + own, stated + own, items, last - own]
        sums += [each - taken_off for each in sums]
        # Unless it is money, a figure that lies between the others may be their average.
        average = since and not (is_money or last) and min(since) <= value <= max(since)
        checkable = len(since) > 1 or (since and last) or (stated != last and at == len(rows) - 1)
        if value and checkable and all(abs(s - value) > slack for s in sums):
            yield at, (min(sums[:4], key=lambda each: abs(each - value)), bool(average))
        since, taken_off, last, stated = [], Decimal(0), value, stated + value


def _across(table: Table, columns: list[int]) -> Iterator[Fault]:
    """The other rows show how a total is made, so a column that is no sum raises nothing."""
    for place, column in enumerate(columns):
        if place < 2 or not phrases(rf"{_TOTAL}|^(?:amount|cost|betrag|montant|importe)\b").search(
            table.head[column]
        ):
            continue
        ways = [(columns[first:place], False) for first in range(place - 1)]
        ways.append((columns[place - 2 : place], True))
        tried = [_by_row(table, parts, column, times) for parts, times in ways]
        right, faults = max(tried, key=lambda each: each[0])
        if right >= max(len(faults), 1 if len(table.rows) <= 3 else 2):
            yield from faults


def _by_row(table: Table, parts: list[int], column: int, times: bool) -> tuple[int, list[Fault]]:
    right, faults = 0, []
    for row in table.rows:
        cell = row[column]
        if not cell.words or (times and (is_total(row) or not all(row[at].words for at in parts))):
            continue
        # A quantity and a price have different units.
        cells = [row[at] for at in (*parts, column)]
        read = readings([_bare(each) for each in cells] if times else cells)
        made = [Decimal(prod(a.values[:-1]) if times else sum(a.values[:-1])) for a in read]
        if not read or not made[0]:
            continue
        if any(
            abs(value - each.values[-1])
            <= (each.step / 2 if times else _slack(each, len(parts), table.rounded))
            for value, each in zip(made, read, strict=True)
        ):
            right += 1
        else:
            shown = read[0].show(made[0])
            working = (" × " if times else " + ").join(row[at].words or "0" for at in parts)
            why = (
                f"{working} makes {shown}, but the row says {cell.words}. Correct one or the other."
            )
            title = f"Row total is {cell.words}, but the row makes {shown}"
            faults.append(Fault(keyed("rows", label_of(row)), title, why, cell.span))
    return right, faults


def _bare(cell: Cell) -> Cell:
    digits = phrases(r"[-−]?\d(?:[\d.,'’\x20]*\d)?(?!\d| ?%)").search(cell.words)
    return Cell(digits[0] if digits and "%" not in cell.words else "?", cell.span)
