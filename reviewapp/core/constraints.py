"""The parts of a brief that a check can hold the text to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Constraints:
    word_limit: int | None = None
    required_sections: tuple[str, ...] = ()
    required_phrases: tuple[str, ...] = ()
    banned_phrases: tuple[str, ...] = ()

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Constraints":
        return cls(
            stored.get("word_limit"),
            tuple(stored.get("required_sections", ())),
            tuple(stored.get("required_phrases", ())),
            tuple(stored.get("banned_phrases", ())),
        )

    def as_json(self) -> dict[str, Any]:
        """Only those that are set, so that no constraints is always the same empty object."""
        chosen = ((name, value) for name, value in vars(self).items() if value)
        return {name: list(value) if isinstance(value, tuple) else value for name, value in chosen}


NO_CONSTRAINTS = Constraints()
