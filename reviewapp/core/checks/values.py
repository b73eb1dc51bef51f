"""What a check is, and what it hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from reviewapp.core.claims import Span
from reviewapp.core.outline import Outline
from reviewapp.core.vocabulary import Severity


@dataclass(frozen=True)
class Fault:
    """One occurrence of a fault. Occurrences with the same `key` become one finding."""

    key: str
    title: str
    why: str
    span: Span


@dataclass(frozen=True)
class Check:
    """`name` is stored with findings and settings, so it never changes. `label` is for people."""

    name: str
    label: str
    severity: Severity
    find: Callable[[Outline], Iterable[Fault]]
