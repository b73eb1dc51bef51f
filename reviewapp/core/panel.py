"""How widely a panel agrees on a finding. It counts labs, since one lab's models share mistakes.

A tier only informs the writer: it never changes a finding's status or the verdict.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from reviewapp.core.independence import identity, lab_of


class Tier(StrEnum):
    ALL = "all"
    MOST = "most"  # More than one lab, but not every one.
    ONE = "one"


@dataclass(frozen=True)
class Agreement:
    labs: int
    of_labs: int
    looks: int
    of_looks: int
    labs_known: bool

    @property
    def tier(self) -> Tier:
        """One lab agreeing with itself, however often, is still one."""
        if self.labs <= 1:
            return Tier.ONE
        return Tier.ALL if self.labs == self.of_labs else Tier.MOST

    @property
    def label(self) -> str:
        if self.tier is Tier.MOST and 2 * self.labs <= self.of_labs:
            return "Some agree"
        lone = "One lab" if self.labs_known else "One reviewer"
        return {Tier.ALL: "All agree", Tier.MOST: "Most agree", Tier.ONE: lone}[self.tier]

    @property
    def detail(self) -> str:
        looks = f"{self.looks} of {self.of_looks} looks"
        if not self.looks:
            return "only in a reply that was flagged or unfinished"
        if self.of_labs == 1:
            return f"{looks}, all by one {'lab' if self.labs_known else 'model'}"
        voices = f"{self.labs} of {self.of_labs} {'labs' if self.labs_known else 'reviewers'}"
        counted = voices if self.of_labs == self.of_looks else f"{voices}, {looks}"
        return counted if self.labs_known else f"{counted}, who may share a lab"


def agreement(models: Mapping[int, str], reported_by: Collection[int]) -> Agreement | None:
    """`models` names the model of each sound look, by the look's number. One look is no panel."""
    if len(models) < 2:
        return None
    voices = {look: _voice(look, model) for look, model in models.items()}
    agreeing = [voice for look, voice in voices.items() if look in reported_by]
    return Agreement(
        labs=len(set(agreeing)),
        of_labs=len(set(voices.values())),
        looks=len(agreeing),
        of_looks=len(models),
        labs_known=all(kind == "lab" for kind, _ in voices.values()),
    )


def _voice(look: int, model: str) -> tuple[str, str]:
    """With its lab unknown a model speaks for itself, and an unnamed reply for itself alone."""
    if lab := lab_of(model):
        return "lab", lab
    return ("model", name) if (name := identity(model)) else ("look", str(look))
