"""Taking the names of models and their makers out of what a model wrote."""

import re
from collections.abc import Iterable

from reviewapp.core import lazy

WITHHELD = "[name withheld]"
_FAMILIES = (
    "chatgpt|gpt|openai|claude|anthropic|gemini|gemma|deepmind|llama|mistral|mixtral|deepseek|qwen"
    "|grok|xai|copilot|cohere|kimi|moonshot|glm|zhipu|smollm|olmo|nemotron|perplexity|minimax"
)
# Also everyday words, so they count only with a capital.
_CAPITALISED = "Google|Meta|Microsoft|Amazon|Alibaba|Opus|Sonnet|Haiku|Phi|Nova|Bard|Command R"
_VERSION = (
    r"(?:[-:.]?[A-Za-z0-9]{1,20}| \d(?:\.\d)?(?!\d)| (?:Pro|Flash|Large|Mini|Turbo|AI)\b){0,6}"
)
_PROPER = r"[A-Z][\w.-]{0,30}(?: [A-Z\d][\w.-]{0,30}){0,3}"
_A_MODEL = r"an? (?:large )?(?:AI|language model|model|assistant)\b"
# For a model that is in no list: "I am Orca, a language model made by Acme".
_INTRODUCTION = lazy.pattern(
    rf"(?P<lead>\b(?:I am|I['’]m|[Aa]s|This is) ){_PROPER}(?=, {_A_MODEL})"
    rf"|(?P<other>\b[Mm]y name is |\b(?:AI|model|assistant|I was),? "
    rf"(?:made|built|trained|created|developed) by ){_PROPER}"
)
# A shorter name, such as "a", would take ordinary words with it.
_SHORTEST_NAME = 3


def anonymous(prose: str, names: Iterable[str]) -> str:
    """`names` are those of the reviewers and models at hand, in any of their forms."""
    ends = {form for name in names for form in (name, name.rpartition("/")[2])}
    stems = {re.split(r"[-_:\d]", end)[0] for end in ends if "/" not in end}
    own = sorted((n for n in ends | stems if len(n) >= _SHORTEST_NAME), key=lambda n: (-len(n), n))
    known = "|".join([*map(re.escape, own), _FAMILIES])
    pattern = rf"(?<![A-Za-z])(?:(?i:{known})|{_CAPITALISED}|o[134]\b)(?![a-z]){_VERSION}"
    prose = _INTRODUCTION.sub(lambda found: (found["lead"] or found["other"]) + WITHHELD, prose)
    return re.sub(pattern, WITHHELD, prose)
