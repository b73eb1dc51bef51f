"""What goes to a model, and what comes back."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any


@dataclass(frozen=True)
class Endpoint:
    """A model and the way to it. With an address, a bare name means an OpenAI-compatible server."""

    model: str
    api_base: str = ""
    api_key: str = field(default="", repr=False)
    context_tokens: int | None = None


@dataclass(frozen=True)
class Prompt:
    system: str
    user: str
    schema: dict[str, Any] | None = None

    def as_text(self) -> str:
        """The prompt as one message, to paste into a chat."""
        return f"{self.system}\n\n{self.user}"


@dataclass(frozen=True)
class Completion:
    """A model's reply. A count or a cost (in US dollars) of None is unknown, which is not zero."""

    text: str
    cut_off: bool  # The reply stopped early, or the server read only part of the prompt.
    prompt_tokens: int | None
    completion_tokens: int | None
    cost: Decimal | None


class ModelFailed(Exception):
    """No reply came. The message gives a writer the cause and the remedy, and never holds a key."""


class TooLong(ModelFailed):
    """The prompt does not fit the model's context. A shorter one may."""
