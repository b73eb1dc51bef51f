"""Control runs, and which of their findings the ledger still lacks."""

from dataclasses import dataclass
from typing import Any

from reviewapp.core.claims import Claim
from reviewapp.core.outside import Note
from reviewapp.core.unseen import Estimate
from reviewapp.core.vocabulary import Severity
from reviewapp.core.wording import counted
from reviewapp.models import Errand, ErrandKind, PassState
from reviewapp.models.findings import passages_from_json
from reviewapp.queries.desk import Desk


@dataclass(frozen=True)
class News:
    """A finding at the bar that the ledger did not have, or had as settled."""

    place: int
    note: Note
    taken_as: str  # Its id in the ledger, once it is there.


@dataclass(frozen=True)
class Control:
    errand: Errand
    news: tuple[News, ...]

    @property
    def waiting(self) -> list[News]:
        return [each for each in self.news if not each.taken_as]

    @property
    def estimate(self) -> Estimate | None:
        stored = self.errand.result["estimate"]
        return Estimate(**stored) if stored else None

    @property
    def summary(self) -> str:
        result, first = self.errand.result, self.errand.given["pass"]
        if result["flags"]:
            return f"The reply was flagged, so it says nothing about noise. {result['flags'][0]}"
        again, missed, extra = len(result["again"]), len(result["missed"]), result["extra"]
        if not again + missed + extra:
            return f"Neither pass {first} nor a second look found anything at the bar."
        noise = (missed + extra) / (again + missed + extra)
        return (
            f"On the same text, another look repeated {again} of the "
            f"{counted(again + missed, 'finding')} at the bar from one look in pass {first}, and "
            f"reported {counted(extra, 'other')}. So {noise:.0%} of "
            "the two lists depends on which look you happened to get."
        )


def controls(desk: Desk) -> list[Control]:
    """Those that finished, newest first."""
    done = desk.document.errands.filter(kind=ErrandKind.CONTROL, state=PassState.DONE)
    rows = done.select_related("revision").defer("revision__text").order_by("-number")
    return [control(each, desk) for each in rows if not each.revision.is_withdrawn]


def control(errand: Errand, desk: Desk) -> Control:
    name = f"control run {errand.number} ({errand.roles['reviewer']['name'][:150]})"
    taken = {s.claim: e.id for e in desk.entries for s in e.sightings if s.reviewer == name}
    notes = [_note(name, row) for row in errand.result["news"]]
    news = (News(place, note, taken.get(note.claim, "")) for place, note in enumerate(notes))
    return Control(errand, tuple(news))


def _note(reporter: str, row: dict[str, Any]) -> Note:
    claim = Claim(Severity(row["severity"]), row["title"], row["why"], tuple(row["quotes"]))
    return Note(reporter, claim, passages_from_json(row["passages"]))
