"""Percentages that the figures beside them don't bear out."""

from collections.abc import Iterator
from decimal import Decimal

from reviewapp.core.checks.figures import Figure, Statement, across, agrees, statements
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.outline import Outline

_THE = r"(?:(?:the|our|its|their|all|an?|den|der|les|los|las|l[ae]|el|un|insgesamt) )?"
_OF = rf"(?:out of|of|von|der|sur|des|de) {_THE}(?:total (?:of )?)?"
_THAT_IS = (
    r"(?: ?\( ?|,? (?:or|that is,?|i\.e\.,?|which is|=|also|das sind|d\. ?h\.|soit"
    rf"|es decir,?|o sea,?) |, an?~ rate of | [–—] ){_THE}"
)
_IS = r" (?:is|comes to|equals|makes|sind|ergibt|font|fait|son|es) "
_ENDS = r"(?= ?(?:[).,;|–—]|\Z)| of (?:the total|them|those)\b)"
# Each pattern, with the places of the part, the whole and the percentage in it.
_SHARES = (
    (rf"@~ {_OF}@~{_THAT_IS}%{_ENDS}", (0, 1, 2)),
    (rf"@/@~{_THAT_IS}%{_ENDS}", (0, 1, 2)),
    (rf"%~{_THAT_IS}@~ {_OF}@~{_ENDS}", (1, 2, 0)),
    (rf"\A(?:out )?of {_THE}@~, (?:only )?@~{_THAT_IS}%{_ENDS}", (1, 0, 2)),
    (rf"\A[^\x23\x24]*@~,? (?:of wh(?:om|ich)|davon|dont) @~{_THAT_IS}%{_ENDS}", (1, 0, 2)),
    (rf"%~ {_OF}(?:\w+ ){{0,3}}?@~(?:{_THAT_IS}|{_IS})@(?!~ {_OF}[#$])", (2, 1, 0)),
    (rf"@~(?:{_THAT_IS}|{_IS}|, )% {_OF}(?:\w+ ){{0,3}}?@", (0, 2, 1)),
)
_FROM = rf"\b(?:from|von|de|desde) {_THE}"
_CHANGES = (
    (rf"{_FROM}@~(?: \d{{4}})? (?:to|auf|à|a) @", (0, 1)),
    (rf"\bto @~(?: \d{{4}})?,? {_FROM}@", (1, 0)),
    (r"@~(?: \d{4})?(?:, | \(| )(?:up|down) (?:\x25\d )?from @", (1, 0)),
)
_CHANGE = (
    r"(?:increase|rise|growth|gain|jump|fall|drop|decrease|decline|reduction|cut|saving|improvement"
    r"|anstieg|zuwachs|plus|rückgang|steigerung|erhöhung|hausse|baisse|augmentation|réduction"
    r"|aumento|subida|incremento|descenso|reducción|bajada)"
)
_BY = (
    rf"\b(?:by|up|down|rose|grew|fell|dropped|increased|decreased|um"
    rf"|{_CHANGE} (?:of|von|del?|d['’])) ?(?:un )?%"
    rf"|% (?:{_CHANGE}|more|less|fewer|higher|lower|mehr|weniger|más|menos)\b"
)
# "From 5 to 12" is as often a range, so the words around it must say that something moved.
_MOVES = (
    r"\b(?:up|down|r[io]s(?:e|es|en|ing)|gr[eo]w\w*|f[ae]ll\w*|drop\w*|(?:in|de)creas\w+|went"
    r"|jump\w*|climb\w*|declin\w+|reduc\w+|cuts?|rais\w+|st(?:ei|ie)g\w*|s[ia]nk\w*|fiel\w*"
    r"|pass[eé]\w*|augment\w+|baiss\w+|sub[ei]\w*|baj[aó]\w*|pas[aó]\w*|aument\w+)"
    r"(?: (?:by |um |de |un )?\x25\d,?| \w+ (?:costs?|times?|prices?|rates?)| \w+ly)?"
    r" (?:from|von|de|to) "
    rf"|[,(–—] ?(?:up|down|an?|ein|eine|une?|una) (?:\w+ )?(?:\x25\d|{_CHANGE})"
)
# The percentage is then not the plain change between the two figures.
_QUALIFIED = (
    r"\b(?:real terms|inflation|adjust|like-for-like|annual(?:ly|ised|ized)|compound|average|each"
    r"|faster|slower|while|whereas|target|points?|jährlich|bereinigt|während|par an|tandis"
    r"|mientras)|%\d (?:an?|per|pro|al) "
)
_ON_TOP = r"\b(?:discount|off|vat|tax|after|plus|rabatt|mwst|remise|tva|descuento|iva)\b"


def percentages(outline: Outline) -> Iterator[Fault]:
    for statement in statements(outline):
        if len(statement.figures) > 2 and "%" in statement.shape:
            yield from _shares(statement)
            yield from _changes(statement)
            yield from _points(statement)


def _shares(statement: Statement) -> Iterator[Fault]:
    read = [
        [found[place] for place in places]
        for source, places in _SHARES
        for found in statement.matches(source)
    ]
    read = [each for each in read if each[0].unit == each[1].unit and each[0].value < each[1].value]
    right = {each[2] for each in read if agrees(each[2], each[:2], lambda a, b: 100 * a / b)}
    for part, whole, share in read:
        made = 100 * part.value / whole.value
        rest = agrees(share, [part, whole], lambda a, b: 100 - 100 * a / b)
        if share not in right and not (rest and statement.says(_ON_TOP)):
            right.add(share)
            fact = f"{part.words} of {whole.words} is {share.like(made)}"
            yield _fault("share", fact, share, [part, whole])


def _changes(statement: Statement) -> Iterator[Fault]:
    pairs = {
        (found[places[0]], found[places[1]])
        for source, places in _CHANGES
        for found in statement.matches(source)
    }
    stated = [found[0] for found in statement.matches(_BY)]
    if len(pairs) != 1 or len(stated) != 1 or len(statement.figures) != 3:
        return
    (old, new), change = pairs.pop(), stated[0]
    # In "from 2 to 3 million" the first figure borrows the second's scale.
    alike = old.value and Decimal("0.01") < new.value / old.value < 100
    if not alike or old.is_money > new.is_money or statement.says(_QUALIFIED):
        return
    if not statement.says(_MOVES):
        return
    if not agrees(change, [old, new], lambda a, b: 100 * abs(b - a) / a):
        made = change.like(100 * abs(new.value - old.value) / old.value)
        way = "rise" if new.value > old.value else "fall"
        fact = f"From {old.words} to {new.words} is a {way} of {made}"
        yield _fault("change", fact, change, [old, new])


def _points(statement: Statement) -> Iterator[Fault]:
    moved = list(statement.matches(rf"{_FROM}%~(?: \d{{4}})? (?:to|auf|à|al?) %"))
    stated = list(statement.matches(r"#(?: |-)(?:percentage points?|prozentpunkte|puntos porc)"))
    if len(moved) == len(stated) == 1 and len(statement.figures) == 3:
        (old, new), (change,) = moved[0], stated[0]
        # Rounded at both ends, the gap may be one last digit out, and no more.
        gap = abs(new.value - old.value)
        if abs(gap - change.value) > max(old.step, new.step, change.step, change.doubt):
            fact = f"From {old.words} to {new.words} is {change.like(gap)} points"
            yield _fault("change", fact, change, [old, new])


def _fault(kind: str, fact: str, stated: Figure, of: list[Figure]) -> Fault:
    why = f"{fact}, but the text says {stated.words}. Correct the percentage or the figures."
    # Rewording and a second try at the percentage both leave the figures it comes from.
    key = keyed(kind, " ".join(each.name for each in of))
    title = f"{fact}, not {stated.words}"
    return Fault(key, title, why, across([stated, *of]))
