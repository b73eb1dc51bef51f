"""Terms that are defined and never used, or defined twice."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from reviewapp.core.checks.patterns import folded, phrases, precedes
from reviewapp.core.checks.values import Fault
from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline, Part
from reviewapp.core.wording import spaced

Term = tuple[str, ...]

_QUOTED = r"(?:[\"“„«]|\*\*)[*_\s]{0,4}+(?P<term>\w[\w\s'’&/-]{1,60}+)[*_]{0,2}+(?:[\"”“»]|(?<=\*))"
_MEANS = (
    r" ?(?:means|shall mean|refers to|is defined as|bedeutet|bezeichnet|désigne|signifi(?:e|ca))\b"
)
_NAMING = (
    r"(?:the|an?|each(?:,? an?)?|(?:together|collectively),?(?: the)?|(?:hereinafter|nachfolgend"
    r"|im folgenden|ci-après|en adelante)[^()\"“„«\n]{0,24})"
)
_ALIAS = r"[\"”“»*] ?(?:,|or|and|oder|ou|o)"
_LONGEST_TERM = 6
# With fewer definitions than this, words in brackets and quotes may be a title or a translation.
_DEFINES_TERMS = 3


@dataclass(frozen=True)
class _Definition:
    words: str
    span: Span
    in_full: bool


def defined_terms(outline: Outline) -> Iterator[Fault]:
    by_term: dict[Term, list[_Definition]] = defaultdict(list)
    for definition in _definitions(outline):
        by_term[_stems(definition.words)].append(definition)
    mentions = _mentions(outline.text, set(by_term))
    for term, definitions in by_term.items():
        key, words = " ".join(term), definitions[0].words
        if mentions[term] <= len(definitions):
            why = f"“{words}” is defined, but nothing uses it. Use the term or drop the definition."
            yield Fault(key, f"“{words}” is defined but never used", why, definitions[0].span)
            continue
        why = (
            f"“{words}” has more than one definition, so a reader can’t tell which holds. Keep one."
        )
        for each in _rivals(definitions, outline):
            yield Fault(key, f"“{words}” is defined twice", why, each.span)


def terms_defined(outline: Outline) -> set[str]:
    return {definition.words for definition in _definitions(outline)}


def _definitions(outline: Outline) -> list[_Definition]:
    prose, sure, doubtful = outline.prose, [], []
    for match in phrases(_QUOTED).finditer(prose):
        words = spaced(match["term"])
        if not words[0].isupper() or len(_stems(words)) > _LONGEST_TERM:
            continue
        after = outline.plain[match.end() : match.end() + 40]
        if phrases(_MEANS).match(after):
            if not precedes(_ALIAS, prose, match.start(), 10):
                sure.append(_Definition(words, match.span("term"), in_full=True))
        elif phrases(r" ?(?:genannt ?)?\)").match(after) and not match[0].endswith("*"):
            definition = _Definition(words, match.span("term"), in_full=False)
            if precedes(rf"\({_NAMING}", outline.plain, match.start(), 60):
                sure.append(definition)
            elif precedes(r"[^\W\d]{2}\.? \(", outline.plain, match.start()):
                doubtful.append(definition)
    return sure + doubtful * (len(sure) >= _DEFINES_TERMS)


def _rivals(definitions: list[_Definition], outline: Outline) -> Iterator[_Definition]:
    """An annex may have its own terms, and a name given in passing may be spelt out later."""
    together: dict[tuple[Part | None, bool, str], list[_Definition]] = defaultdict(list)
    for each in definitions:
        start = each.span[0]
        if not precedes(r"\b(?:purposes? of|in) this [^.\n]{1,50}", outline.plain, start, 80):
            together[outline.attachment_at(start), each.in_full, each.words].append(each)
    for group in together.values():
        # Within one paragraph, the second definition covers a case that the first does not.
        apart = outline.plain.find("\n", group[0].span[0], group[-1].span[0]) >= 0
        # Each division of a contract may have its own list of definitions.
        lists = {_list_around(each, outline) for each in group}
        if apart and (None in lists or len(lists) < len(group)):
            yield from group


def _list_around(definition: _Definition, outline: Outline) -> Part | None:
    part = outline.part_at(definition.span[0])
    around = part.lineage() if part else ()
    return next((each for each in around if phrases(r"d[eé]fini|begriff").search(each.title)), None)


def _mentions(text: str, terms: set[Term]) -> Counter[Term]:
    stems = _stems(text) if terms else ()
    firsts, sizes = {term[0] for term in terms}, {len(term) for term in terms}
    starts = (at for at, stem in enumerate(stems) if stem in firsts)
    return Counter(
        stems[at : at + size] for at in starts for size in sizes if at + size <= len(stems)
    )


def _stems(words: str) -> Term:
    return tuple(map(_stem, re.findall(r"[^\W_]+", words))) or ("",)


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """Enough for a plural, a participle or a German case to count as a use."""
    return folded(word).rstrip("seniyxdg") or folded(word)
