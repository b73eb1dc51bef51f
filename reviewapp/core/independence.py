"""How far a reviewer stands from whatever drafted the document.

Only a model's own name counts. A gateway's prefix or address says who serves a model, and nothing
about who made it: "openai/" is also how any compatible server is reached.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from reviewapp.core import lazy


class Rung(StrEnum):
    """The most independent comes first. The values are public."""

    PERSON_DRAFTED = "person-drafted"
    OTHER_LAB = "another-lab"
    OTHER_FAMILY = "another-family"
    UNKNOWN = "unknown"
    SAME_LAB = "same-lab"  # The names are too loose or too alike to tell the models apart.
    SAME_MODEL = "same-model"

    @property
    def label(self) -> str:
        return _WORDS[self][0]

    @property
    def meaning(self) -> str:
        return _WORDS[self][1]

    @property
    def is_self_review(self) -> bool:
        return self in (Rung.SAME_LAB, Rung.SAME_MODEL)


_WORDS = {
    Rung.PERSON_DRAFTED: (
        "Independent of the writer",
        "A person drafted the text, so no model is reviewing its own work.",
    ),
    Rung.OTHER_LAB: ("Another lab", "It is the least likely to share the drafter's mistakes."),
    Rung.OTHER_FAMILY: (
        "Another family from the same lab",
        "One lab's models share some of their mistakes.",
    ),
    Rung.UNKNOWN: ("Independence unknown", "Stet can't tell who made both it and the drafter."),
    Rung.SAME_LAB: (
        "The same lab, and perhaps the same model",
        "Treat it as self-review: a model tends to miss its own mistakes.",
    ),
    Rung.SAME_MODEL: (
        "The same model in a fresh context",
        "This is self-review: a model tends to miss its own mistakes.",
    ),
}


@dataclass(frozen=True)
class Maker:
    lab: str  # Empty for a product that runs on several labs' models.
    family: str  # Empty when only the brand is named.


# A lab, and a pattern for its models' names in lower-case words. A group that matches names the
# family. A name missing here costs only an "unknown"; a loose pattern would cost a false rung.
_MODELS = tuple(
    (lab, lazy.pattern(rf"\b(?:{pattern})\b"))
    for lab, pattern in (
        ("OpenAI", r"(gpt oss)|(?:chat ?)?(gpt [3-9])(?! all)|chat ?gpt|^(o) [134]"),
        ("Anthropic", r"claude(?: \d+){0,2} (opus|sonnet|haiku)|(opus|sonnet|haiku) \d|claude v?"
         r" ?\d|claude"),
        ("Google", r"(gemini)|(?:code|med)?(gemma) \d+|notebooklm"),
        ("Meta", r"(?:code)?(llama)(?! cpp)|meta ai"),
        ("Mistral", r"(mixtral|codestral|magistral|ministral|pixtral|devstral)|"
         r"(mistral) (?:large|medium|small|nemo|\d+)|mistral|le chat"),
        ("DeepSeek", r"deepseek"),
        ("Alibaba", r"qwen|qwq"),
        ("xAI", r"grok"),
        ("Cohere", r"(command) [ra]|(aya) (?:expanse|\d+)"),
        ("Amazon", r"(nova) (?:micro|lite|pro|premier|\d)|(titan) text"),
        ("Microsoft", r"(phi) \d"),
        ("Moonshot", r"kimi k \d|kimi"),
        ("Z.ai", r"(?:chat)?glm"),
        ("AI21", r"jamba"),
        ("IBM", r"granite \d"),
        ("NVIDIA", r"nemotron"),
        ("Hugging Face", r"smollm"),
        ("", r"copilot|perplexity|grammarly|notion ai|cursor"),
    )
)  # fmt: skip
_LABS = {"openai": "OpenAI", "open ai": "OpenAI", "anthropic": "Anthropic", "xai": "xAI"}
# People have these names too, so beside a word that could be the rest of a name they prove nothing.
_GIVEN_NAMES = frozenset({"claude", "kimi"})
_PEOPLE = frozenset({"person", "people", "human", "humans", "me", "myself", "i", "us", "hand"})
_FILLERS = _PEOPLE | set(
    re.findall(
        r"\w+",
        "a an the by with and or from using via in on then of help drafted written wrote edited it "
        "mostly partly did we ai code desktop app pro instant anthropic s google",
    )
)


def rung(drafted_by: str, reviewer: str) -> Rung:
    """`reviewer` is a model's name, or what the writer calls the assistant that replied."""
    drafters, maker = _makers(drafted_by), maker_of(reviewer)
    if not drafters and is_person(drafted_by):
        return Rung.PERSON_DRAFTED
    if identity(reviewer) and identity(reviewer) == identity(drafted_by):
        return Rung.SAME_MODEL
    if not drafters or maker is None:
        return Rung.UNKNOWN
    # With several drafters, it is only as independent as it is of the nearest.
    return max((_between(each, maker) for each in drafters), key=list(Rung).index)


def best(rungs: Sequence[Rung]) -> int | None:
    """The place of the reviewer to recommend. None if none is known to be independent at all."""
    known = (Rung.OTHER_LAB, Rung.OTHER_FAMILY)
    return next((rungs.index(each) for each in known if each in rungs), None)


def maker_of(model: str) -> Maker | None:
    """None if it is unknown, or is one lab's model reworked by another."""
    found = _makers(model.rpartition("/")[2])
    labs = {each.lab for each in found}
    return found[0] if len(labs) == 1 and found[0].lab else None


def lab_of(model: str) -> str:
    maker = maker_of(model)
    return maker.lab if maker else ""


def is_person(drafted_by: str) -> bool:
    """Only if it says so. A name that Stet doesn't know may as well be a model's."""
    words = set(_words(drafted_by))
    is_plain = bool(words & _PEOPLE) and words <= _FILLERS - {"ai", "app", "anthropic", "google"}
    return is_plain or drafted_by.casefold().endswith("(a person)")


def is_known_drafter(drafted_by: str) -> bool:
    return is_person(drafted_by) or any(each.lab for each in _makers(drafted_by))


def identity(model: str) -> str:
    """The same for one model through any gateway: no prefix, region, date or "latest"."""
    name = model.casefold().rpartition("/")[2]
    name = re.sub(r"^(?:[a-z]{2,6}\.)?(?:anthropic|meta|mistral|amazon|cohere|openai)\.", "", name)
    name = re.sub(r"[-@]20\d\d-?\d\d-?\d\d|-v\d:\d$|[-:](?:latest|free)$", "", name)
    return " ".join(_words(name))


def _between(drafter: Maker, reviewer: Maker) -> Rung:
    if not drafter.lab:
        return Rung.UNKNOWN
    if drafter.lab != reviewer.lab:
        return Rung.OTHER_LAB
    if drafter.family and reviewer.family and drafter.family != reviewer.family:
        return Rung.OTHER_FAMILY
    return Rung.SAME_LAB


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


@lru_cache(maxsize=256)
def _makers(text: str) -> tuple[Maker, ...]:
    if text.casefold().endswith("(a person)"):
        return ()
    found = []
    for phrase in re.split(r"[/,;()+&]", text):
        said = " ".join(_words(phrase))
        for lab, pattern in _MODELS:
            for match in pattern.finditer(said):
                if not _may_be_a_person(match):
                    found.append(Maker(lab, next(filter(None, match.groups()), "")))
    if not found and (lab := _LABS.get(" ".join(_words(text)), "")):
        return (Maker(lab, ""),)
    return tuple(found)


def _may_be_a_person(match: re.Match[str]) -> bool:
    before, after = match.string[: match.start()].split(), match.string[match.end() :].split()
    return match[0] in _GIVEN_NAMES and not {*before[-1:], *after[:1]} <= _FILLERS
