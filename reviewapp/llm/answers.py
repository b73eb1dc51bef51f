"""Reading the reply to a follow-up. Only a plain yes or no counts: the rest is "unsure"."""

from pydantic import AliasChoices, BaseModel, Field, ValidationError, field_validator

from reviewapp.core.lineage.questions import Answer, Choice
from reviewapp.core.replies import read_json
from reviewapp.core.storable import storable
from reviewapp.core.vocabulary import ReplyKind

_CHOICES = {"yes": Choice.YES, "true": Choice.YES, "no": Choice.NO, "false": Choice.NO}


class _Entry(BaseModel):
    key: str = Field(validation_alias=AliasChoices("key", "id", "question"))
    choice: Choice = Field(Choice.UNSURE, validation_alias=AliasChoices("answer", "choice"))
    quote: str = ""
    note: str = Field("", validation_alias=AliasChoices("note", "why", "reason"))

    @field_validator("choice", mode="before")
    @classmethod
    def _as_choice(cls, value: object) -> Choice:
        return _CHOICES.get(str(value).strip(" .!*\n").lower(), Choice.UNSURE)

    @field_validator("key", "quote", "note", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> str:
        if isinstance(value, list) and value:
            value = value[0]
        return storable(value).strip() if isinstance(value, str) else ""


def read_answers(reply: str) -> dict[str, Answer]:
    """The answers by their question's key. A question left out has none."""
    answers: dict[str, Answer] = {}
    for item in _items(read_json(reply)):
        try:
            entry = _Entry.model_validate(item)
        except ValidationError:
            continue
        if key := entry.key.removeprefix("Question "):
            first = answers.setdefault(key, Answer(entry.choice, entry.quote, entry.note))
            if first.choice != entry.choice:
                answers[key] = Answer(Choice.UNSURE)
    return answers


def read_kind(reply: str) -> ReplyKind | None:
    """The answer to "what kind of reply is this?", if it is a plain one."""
    data = read_json(reply)
    said = str(data.get("kind") if isinstance(data, dict) else reply).strip(' ."*\n').lower()
    return next((kind for kind in ReplyKind if kind == said), None)


def _items(data: object) -> list[object]:
    if isinstance(data, dict):
        data = data.get("answers", data)
    if isinstance(data, list):
        return data
    # A review pasted by mistake would otherwise read as a "yes" to a question named "ship".
    if not isinstance(data, dict) or data.keys() & {"findings", "ship"}:
        return []
    if "answer" in data:
        return [data]
    return [
        {**value, "key": key} if isinstance(value, dict) else {"key": key, "answer": value}
        for key, value in data.items()
    ]
