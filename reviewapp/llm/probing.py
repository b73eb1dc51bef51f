"""The 11/10 probe's prompts, and counting the kinds of suggestion in a reply."""

from collections import Counter
from typing import Literal

from pydantic import BaseModel, ConfigDict

from reviewapp.core.coverage import Terms
from reviewapp.core.replies import read_json
from reviewapp.llm.bearing_text import Material
from reviewapp.llm.composing import fence, fill, join
from reviewapp.llm.planning import Planner
from reviewapp.llm.values import Prompt

# Parts of a long text that are read, evenly spread. More would sharpen a rough sign at a price.
_MOST_PARTS = 4
_BRIEF_SHARE = 0.1
_KINDS = {"fix": "fix", "feature": "feature", "new feature": "feature"}


class _Suggestion(BaseModel):
    model_config = ConfigDict(extra="forbid")
    change: str
    kind: Literal["fix", "feature"]


class _Suggestions(BaseModel):
    model_config = ConfigDict(extra="forbid")
    suggestions: list[_Suggestion]


def prompts(text: str, terms: Terms, window: int | None) -> tuple[list[Prompt], int]:
    """The prompts, and the number of parts that the whole text makes."""
    planner = Planner(text, terms, (), window)
    parts = [text]
    if planner.size > planner.room:
        spans = planner.divider.divide((0, len(text)), planner.room)
        parts = [text[start:end] for start, end in spans]
    count = min(_MOST_PARTS, len(parts))
    brief = Material(text, terms, (), window).cut(terms.brief.strip(), _BRIEF_SHARE)
    head = fill("brief", brief=fence("brief", brief)) if brief else ""
    read = (parts[(2 * n + 1) * len(parts) // (2 * count)] for n in range(count))
    schema = _Suggestions.model_json_schema()
    return [Prompt(fill("probe"), join(head, fence("document", p)), schema) for p in read], len(
        parts
    )


def read_kinds(reply: str) -> Counter[str] | None:
    """None unless every suggestion has a label: a share of only some could point either way."""
    data = read_json(reply)
    items = data.get("suggestions") if isinstance(data, dict) else data
    if not isinstance(items, list) or not all(isinstance(each, dict) for each in items):
        return None
    kinds = Counter(_KINDS.get(str(each.get("kind")).strip().lower(), "") for each in items)
    return None if "" in kinds else kinds
