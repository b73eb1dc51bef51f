"""A defined term that is given one value here and another there."""

from collections import defaultdict
from collections.abc import Iterator

from reviewapp.core.checks.defined_terms import terms_defined
from reviewapp.core.checks.figures import Figure, Statement, statements
from reviewapp.core.checks.patterns import folded, phrases
from reviewapp.core.checks.values import Fault
from reviewapp.core.outline import Outline, Part

# Only a defined term surely names one thing. "The fee" may be another fee in each section.
_TERM = r"(?P<term>(?-i:[A-ZÀ-Ý]\w{2,30}+(?:\x20[A-ZÀ-Ý]\w{2,30}+){0,3}+))"
_VALUE = r"[#$%](?P<place>\d)(?: (?P<unit>[^\W\d]{3,12}+))??"
_THE = r"(?:the|die|der|das|l[ae]|el)"
_GIVEN = (
    rf"(?:\b{_THE} |[\"“„«]){_TERM}[\"”“»]? (?:is|of|means|shall be|beträgt|von|est de|es de) "
    rf"{_VALUE}(?= ?[.,;]| (?:is|must|shall|will)\b)",
    rf"{_VALUE} \((?:{_THE} )?[\"“„«] ?{_TERM}",
)
# The value then holds for one case only.
_DEPENDS = (
    r"\b(?:if|for|when|where|unless|after|from|until|during|case|example|otherwise|thereafter|in"
    r"|wenn|falls|für|ab|bei|si|pour|après|dès|para|cuando|tras|desde)\b"
)


def stated_values(outline: Outline) -> Iterator[Fault]:
    plain_cases = [each for each in statements(outline) if not each.says(_DEPENDS)]
    given: dict[tuple[str, str, Part | None], list[Figure]] = defaultdict(list)
    for statement in plain_cases:
        for term, unit, figure in _values(statement):
            given[term, unit, outline.attachment_at(figure.span[0])].append(figure)
    rivals = {key: figures for key, figures in given.items() if len({f.value for f in figures}) > 1}
    defined = terms_defined(outline) if rivals else set()
    for (term, _, _), figures in rivals.items():
        other = next(each for each in figures if each.value != figures[0].value)
        why = f"“{term}” is given as {figures[0].words} and as {other.words}. Make them agree."
        for figure in figures if term in defined else ():
            yield Fault(folded(term), f"“{term}” has two values", why, figure.span)


def _values(statement: Statement) -> Iterator[tuple[str, str, Figure]]:
    for source in _GIVEN:
        for match in phrases(source).finditer(statement.shape):
            figure = statement.figures[int(match["place"])]
            if not figure.hedged:
                yield match["term"], figure.unit + (match["unit"] or ""), figure
