"""A list that is longer or shorter than its introduction says: "three steps:" and four items."""

import re
from collections.abc import Iterator
from itertools import islice

from reviewapp.core.checks.figures import Statement, statements
from reviewapp.core.checks.patterns import folded, phrases
from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

# Only nouns that name a list's items: in "within three days:" the list is of something else.
_ITEMS = (
    r"steps|stages|phases|things|reasons|ways|options|points|items|parts|rules|principles|goals"
    r"|aims|objectives|priorities|conditions|criteria|requirements|questions|changes|areas|types"
    r"|kinds|categories|documents|tasks|actions|measures|risks|recommendations|factors|benefits"
    r"|exercises|methods|components|elements|themes|problems|issues|features|checks|fields|levels"
    r"|schritten?|gründen?|punkten?|regeln|ziele|möglichkeiten|maßnahmen|phasen|dinge|unterlagen"
    r"|étapes|raisons|règles|objectifs|mesures|choses|critères|pasos|razones|puntos|reglas|objetivos"
    r"|medidas|opciones|fases|cosas|requisitos|documentos"
)
_ANNOUNCES = rf"#\d(?: [^\W\d]+){{0,2}}? (?P<noun>{_ITEMS})\b(?P<rest>[^:#$%,.;(]{{0,40}}):"
_ANY_NOUN = (
    r"\b(?:following|folgenden) #\d(?: [^\W\d]+)?? (?P<noun>[^\W\d]+)(?P<rest>):"
    r"|\bthere are #\d (?P<bare>[^\W\d]+s):"
)
_SOME_OF_THEM = (
    r"\b(?:includ|such as|example|e\.g|among|notably|of the(?:se)? (?:following )?#|of #|each|any"
    r"|choose|pick|select|first|last|other|more|further|darunter|beispiel|wähl|dont|notamment|parmi"
    r"|chois|entre|ejemplo|elij|etc)"
)
_AND = r"\b(?:and|or|und|oder|sowie|et|ou|y|o)\b"
# A list further off than this is of something else.
_MOST_OFF = 2
_LONGEST_LIST = 60
_LONGEST_INLINE_ITEM = 5


def counts(outline: Outline) -> Iterator[Fault]:
    ends = {block.end: at for at, block in enumerate(outline.blocks)}
    for statement in (each for each in statements(outline) if ":" in each.shape):
        shape = statement.shape
        match = phrases(_ANNOUNCES).search(shape) or phrases(_ANY_NOUN).search(shape)
        if not match or len(re.findall(r"#\d", shape[: match.end()])) != 1:
            continue
        figure = next(each for each in statement.figures if not each.unit)
        if figure.hedged or statement.says(_SOME_OF_THEM) or phrases(_AND).search(match[0]):
            continue
        inline = shape[match.end() :].strip()
        listed = _inline(inline) if inline else _below(statement, ends, outline)
        if listed > 1 and 0 < abs(listed - figure.value) <= _MOST_OFF:
            noun = match["noun"] or match["bare"]
            at = outline.plain.find(noun, figure.span[1], statement.span[1])
            span = (figure.span[0], max(figure.span[1], at + len(noun)))
            words = spaced(outline.plain[slice(*span)])
            why = f"The text announces “{words}”, but {listed} follow. Correct one of them."
            first = phrases(r":\W*+(?:\w{1,3}[.)]\W*+)?(\w*)").search(outline.plain, span[1])
            key = keyed(folded(noun), folded(first[1]) if first else "")
            yield Fault(key, f"“{words}” announced, {listed} listed", why, span)


def _inline(words: str) -> int:
    """Only a plain "a, b and c" can be counted. Anything else gives none."""
    *head, tail = words.split(";" if ";" in words else ",")
    last = [each for each in phrases(_AND).split(tail) if each.strip()]
    items = [*head, *last]
    clauses = r"\b(?:which|that|who|with|both|all|but|so|then|if)\b|[(:\"“|]"
    if len(phrases(_AND).findall(words)) != 1 or not phrases(_AND).search(tail):
        return 0
    if phrases(clauses).search(words) or not head:
        return 0
    return len(items) * all(len(each.split()) <= _LONGEST_INLINE_ITEM for each in items)


def _below(statement: Statement, ends: dict[int, int], outline: Outline) -> int:
    at, blocks, text = ends.get(statement.span[1]), outline.blocks, outline.text
    if at is None or blocks[at].kind != "text":
        return 0
    after = blocks[at + 1 : at + 1 + _LONGEST_LIST]
    marks = [(len(m) - len(m.lstrip()), m) for m in (text[b.start : b.body] for b in after)]
    if not after or after[0].kind != "item":
        return 0
    depth, style, listed = marks[0][0], _style(marks[0][1]), 0
    for place, (block, (indent, mark)) in enumerate(zip(after, marks, strict=True)):
        if block.kind == "item" and indent == depth:
            if _style(mark) != style:
                return 0
            listed += 1
        elif indent <= depth and not text[block.start].isspace():
            # A list may go on after a paragraph, or a page break, in the middle of it.
            resumed = any(each.kind == "item" for each in islice(after, place, place + 3))
            ended = block.kind == "heading" or text[block.end - 1] == ":" or not resumed
            return listed * ended
    return listed * (len(after) < _LONGEST_LIST)


def _style(mark: str) -> str:
    return re.sub(r"\w+", "0", mark.strip())
