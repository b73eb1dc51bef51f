"""What an alignment answers."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from reviewapp.core.claims import Span

EditKind = Literal["changed", "inserted", "deleted", "moved"]


class Fate(StrEnum):
    UNCHANGED = "unchanged"
    EDITED = "edited"
    DELETED = "deleted"


@dataclass(frozen=True)
class Followed:
    """What became of a passage, and where it is in the new text (nowhere, if deleted)."""

    fate: Fate
    spans: tuple[Span, ...]


@dataclass(frozen=True)
class Edit:
    """One change to whole sentences.

    An insertion has an empty `old` span, and a deletion an empty `new` span, at the place where it
    happened. `moved` means the same words elsewhere; what was moved and reworded is `changed`.
    """

    old: Span
    new: Span
    kind: EditKind
