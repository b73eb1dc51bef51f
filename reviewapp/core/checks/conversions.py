"""A measure and its conversion in brackets that disagree: "10 km (16 miles)"."""

from collections.abc import Iterator
from decimal import Decimal

from reviewapp.core.checks.figures import Figure, statements
from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

# Each unit's size. Those with several sizes (tons, pints, gallons, cups) are left out.
_UNITS = {
    "length": {
        r"km|kilom[eèé]t(?:re|er|ro)[sn]?": "1000",
        r"m|m[eè]t(?:re|er|ro)[sn]?": "1",
        r"cm|[cz]ent[ií]m[eè]t(?:re|er|ro)[sn]?": "0.01",
        r"mm|millim[eè]t(?:re|er)[sn]?": "0.001",
        r"mi|miles?|meilen?|millas?": "1609.344",
        r"yd|yards?": "0.9144",
        r"ft|feet|foot|fuß|pieds?|pies": "0.3048",
        r"in|inch(?:es)?|zoll|pouces?|pulgadas?": "0.0254",
    },
    "weight": {
        r"kg|kilos?|kilogram(?:me?|o)?s?": "1000",
        r"g|gram(?:me?|o)?s?": "1",
        r"mg|milligram(?:me?)?s?": "0.001",
        r"lbs?": "453.592",
        r"oz|ounces?": "28.3495",
    },
    "volume": {r"l|lit(?:re|er|ro)s?": "1000", r"ml|millilit(?:re|er)s?": "1"},
    "area": {r"ha|hectares?|hektar|hectáreas?": "10000", r"acres?": "4046.86"},
    "speed": {r"km/h|kph": "1", r"mph": "1.609344"},
    "time": {
        r"seconds|sekunden|secondes|segundos": "1",
        r"minute[sn]|minutos": "60",
        r"hours|stunden|heures|horas": "3600",
    },
    "temperature": {r"°\x20?C|degrees Celsius": "1", r"°\x20?F|degrees Fahrenheit": "1.8"},
}
# Recipes and signs round conversions freely: 1 oz is given as 25 g.
_LOOSE = Decimal("0.13")
# Ovens are marked in steps: 180 °C is 350 °F, and 200 °C is 400 °F.
_LOOSE_DEGREES = Decimal("0.05")


def conversions(outline: Outline) -> Iterator[Fault]:
    plain = outline.plain
    for statement in (each for each in statements(outline) if "(" in each.shape):
        for first, second in statement.matches(r"(?<!\d[-–/])#[^\x23()]{1,22}\(#[^\x23()]{1,22}\)"):
            between, end = plain[first.span[1] : second.span[0]], second.span[1]
            one = between.partition("(")[0].strip(" -")
            other = plain[end : end + 40].partition(")")[0]
            # The end of a range, a negative or "5 ft 10 in" is not the whole measure.
            if precedes(r"[-–−/:x×]|\d ?\w{1,7}", plain, first.span[0], 12):
                continue
            if between.partition("(")[2].strip() and not second.hedged:
                continue
            if right := _converted(first, one, second, other.strip()):
                kind, value = right
                span = (first.span[0], end + len(other) + 1)
                fact = f"{first.words} {one} is {second.like(value)} {other.strip()}"
                why = f"{fact}, but the text says “{spaced(plain[slice(*span)])}”. Correct one."
                yield Fault(keyed(kind, first.words), f"{fact}, not {second.words}", why, span)


def _converted(first: Figure, one: str, second: Figure, other: str) -> tuple[str, Decimal] | None:
    """The right value of `second`, if it is wrong."""
    for kind, units in _UNITS.items():
        sizes = [
            Decimal(size)
            for word in (one, other)
            for names, size in units.items()
            if phrases(names).fullmatch(word)
        ]
        if len(sizes) != 2 or sizes[0] == sizes[1]:
            continue
        made = [value * sizes[0] / sizes[1] for value in first.values]
        slack = made[0] * _LOOSE
        if kind == "temperature":
            to_celsius = sizes[0] > 1
            made = [(v - 32) / sizes[0] if to_celsius else v * sizes[1] + 32 for v in first.values]
            slack = max(abs(made[0]) * _LOOSE_DEGREES, Decimal(2))
        slack = max(slack, second.step, second.doubt)
        if all(abs(value - stated) > slack for value in made for stated in second.values):
            return kind, made[0]
    return None
