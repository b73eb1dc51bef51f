"""What an outside tool says, before it is placed in a revision."""

from dataclasses import dataclass, field
from typing import Any

from reviewapp.core.storable import storable
from reviewapp.core.vocabulary import Severity


@dataclass(frozen=True)
class Spot:
    """A place in the tool's copy of the text. Lines and columns count from 1, ends exclusive."""

    words: str = ""
    before: str = ""
    after: str = ""
    line: int | None = None
    column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    offset: int | None = None
    length: int | None = None
    is_utf16: bool = False


@dataclass(frozen=True)
class Alert:
    tool: str
    file: str
    severity: Severity
    message: str
    rule: str = ""
    detail: str = ""
    spots: tuple[Spot, ...] = ()


@dataclass
class ToolReport:
    alerts: list[Alert] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # What was left out, and why.


def at(value: Any, *path: str | int) -> Any:
    """What lies down a path of keys and indexes, or None."""
    for step in path:
        if isinstance(value, dict):
            value = value.get(step)
        elif isinstance(value, list) and isinstance(step, int) and 0 <= step < len(value):
            value = value[step]
        else:
            return None
    return value


def text_at(value: Any, *path: str | int) -> str:
    found = at(value, *path)
    return storable(found) if isinstance(found, str) else ""


def list_at(value: Any, *path: str | int) -> list[Any]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def count_at(value: Any, *path: str | int) -> int | None:
    """SARIF writes -1 for a number that it does not have."""
    found = at(value, *path)
    return found if type(found) is int and found >= 0 else None
