"""What a check is, and what it hands back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from reviewapp.core.claims import Span
from reviewapp.core.constraints import Constraints
from reviewapp.core.outline import Outline
from reviewapp.core.vocabulary import Severity


@dataclass(frozen=True)
class Fault:
    """One occurrence of a fault. Occurrences with the same `key` become one finding.

    A check that passes resolves its finding, so `key` names the subject of the fault, and holds as
    little as it can of what a rewording, a change of format or a failed fix would alter.
    Something that is missing has no `span`.
    """

    key: str
    title: str
    why: str
    span: Span | None


def keyed(family: str, particular: str) -> str:
    """A key in two parts. A failed fix may alter `particular`, but seldom `family`."""
    return f"{family}|{particular}"


@dataclass(frozen=True)
class Check:
    """`name` is stored with findings and settings, so it never changes. The rest is for people."""

    name: str
    label: str
    severity: Severity
    description: str
    find: Callable[[Outline, Constraints], Iterable[Fault]]
