"""Published prices and context sizes, read from litellm's list without its slow import."""

import json
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

# Tokens in a usual reply, and in the thinking before it. Guesses: too high refuses a pass that the
# cap would have allowed, and too low lets one start that the cap then stops.
_USUAL_REPLY = 500
_USUAL_THINKING = 1500


@dataclass(frozen=True)
class Price:
    """In US dollars for a token."""

    reading: Decimal
    writing: Decimal
    thinks: bool
    window: int | None

    def of(self, calls: int, prompt_tokens: int) -> Decimal:
        written = calls * (_USUAL_REPLY + self.thinks * _USUAL_THINKING)
        return prompt_tokens * self.reading + written * self.writing


def price(model: str, api_base: str = "") -> Price | None:
    """None if it is unknown. At someone's own address a listed name could be anything."""
    provider, _, name = model.strip().partition("/")
    if provider.startswith("ollama") or (api_base and provider != "azure"):
        return None
    entry = _listed().get(model.strip()) or _listed().get(name, {})
    if model.strip() not in _listed() and entry.get("litellm_provider") != provider:
        return None
    reading, writing = (entry.get(f"{way}_cost_per_token") for way in ("input", "output"))
    if not (reading and writing):
        return None
    window = entry.get("max_input_tokens")
    return Price(
        Decimal(str(reading)),
        Decimal(str(writing)),
        bool(entry.get("supports_reasoning")),
        window if isinstance(window, int) else None,
    )


@cache
def _listed() -> dict[str, dict[str, Any]]:
    spec = find_spec("litellm")
    assert spec
    assert spec.origin
    path = Path(spec.origin).with_name("model_prices_and_context_window_backup.json")
    return dict(json.loads(path.read_bytes())) if path.exists() else {}
