"""A person whose name is spelt two ways, and a party that the contract never names."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reviewapp.core.checks.defined_terms import terms_defined
from reviewapp.core.checks.patterns import folded, phrases, precedes
from reviewapp.core.checks.values import Fault
from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline

_WORD = r"(?<![\w@/.-])[A-ZÀ-Ý][^\W\dA-Z]{4,30}+(?![\w@/])"
_TITLE = r"\b(?-i:(?:Mrs?|Ms|Dr|Prof|Professor|Herrn?|Frau|Mme|Sra?)\.?)"
# Spellings that sound alike. Any other difference may well be another person.
_ALIKE = (("ph", "f"), ("ck", "k"), ("dt", "t"), ("y", "i"), ("sen", "son"), ("mac", "mc"))
_ROLES = (
    "Supplier Provider Contractor Consultant Vendor Seller Buyer Purchaser Customer Client "
    "Landlord Tenant Lessor Lessee Licensor Licensee Employer Lender Borrower Auftragnehmer "
    "Auftraggeber Prestataire Fournisseur Bailleur Locataire Proveedor Arrendador Arrendatario"
)
_ACTS = r"\b(?:[Tt]he|[Dd]er|[Ll]e|[Ee]l) +({}) +(?:shall|will|must|may|muss|doit|deberá)\b"
# A party named more often than this is part of the cast, however it was introduced.
_MOST_STRAYS = 2


def names(outline: Outline) -> Iterator[Fault]:
    places: dict[str, list[Span]] = defaultdict(list)
    for match in re.finditer(_WORD, outline.plain):
        places[match[0]].append(match.span())
    yield from _spellings(places, outline.plain)
    yield from _strangers(places, outline)


def _spellings(places: dict[str, list[Span]], plain: str) -> Iterator[Fault]:
    by_sound: dict[str, list[str]] = defaultdict(list)
    for word in places:
        by_sound[_sound(word)].append(word)
    for sound, words in by_sound.items():
        if len(words) != 2:
            continue
        one, other = ({_before(span, plain) for span in places[word]} for word in words)
        # Two first names, or two titles, are two people.
        if "title" in {kind for kind, _ in one | other} and _is_one_person(one | other):
            why = f"The text has both “{words[0]}” and “{words[1]}”. Check the name and keep one."
            title = f"Name spelt two ways: {' and '.join(words)}"
            yield from (Fault(sound, title, why, places[word][0]) for word in words)


def _sound(word: str) -> str:
    letters = folded(word)
    for spelling, sound in _ALIKE:
        letters = letters.replace(spelling, sound)
    return re.sub(r"(.)\1", r"\1", letters)


def _before(span: Span, plain: str) -> tuple[str, str]:
    if title := precedes(_TITLE, plain, span[0], 16):
        return "title", title[0].strip(". ").replace("Herrn", "Herr")
    first = precedes(r"\b(?-i:[A-ZÀ-Ý]\w+)", plain, span[0], 24)
    return ("first name", first[0].strip()) if first else ("", "")


def _is_one_person(forms: set[tuple[str, str]]) -> bool:
    kinds = [kind for kind, _ in forms]
    return "" not in kinds and len(kinds) == len(set(kinds))


def _strangers(places: dict[str, list[Span]], outline: Outline) -> Iterator[Fault]:
    rare = [role for role in _ROLES.split() if 0 < len(places.get(role, ())) <= _MOST_STRAYS]
    defined = terms_defined(outline) if rare else set()
    # An annex or an amendment borrows the parties of another document.
    borrows = phrases(r"capitali[sz]ed terms|meanings? (?:given|set|ascr)").search(outline.plain)
    if len(defined) < 2 or borrows:
        return
    for role in rare:
        acts = [each.span(1) for each in re.finditer(_ACTS.format(role), outline.plain)]
        if len(acts) == len(places[role]):
            why = f"The text defines its parties, but not “{role}”. Name the party you mean."
            yield from (Fault(f"party {role}", f"“{role}” is never defined", why, s) for s in acts)
