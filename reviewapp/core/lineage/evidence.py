"""The edits behind a label, for a person to judge it by."""

from collections.abc import Iterable, Sequence

from reviewapp.core.claims import Claim, Passage
from reviewapp.core.lineage.bearing import bearings
from reviewapp.core.lineage.comparison import compare
from reviewapp.core.lineage.questions import Change
from reviewapp.core.lineage.rewording import Effect
from reviewapp.core.lineage.subject import subject_of_all

# More would bury the one that matters, which comes first.
_MOST_SHOWN = 4


def edits_behind(
    claims: Iterable[Claim], passages: Sequence[Passage], text: str, other: str, *, back: bool
) -> list[Change]:
    """What differs in `other` that bears on a finding in `text`. With `back`, `other` is older."""
    found = bearings(subject_of_all(claims), passages, compare(text, other))
    edits = (each.difference for each in found if each.own or each.effect > Effect.HARMLESS)
    sides = dict.fromkeys((each.here_text, each.there_text) for each in edits)
    return [Change(b, a) if back else Change(a, b) for a, b in sides][:_MOST_SHOWN]
