"""What each kind of errand is asked for with."""

from typing import Annotated, Literal

from pydantic import Field, RootModel

from reviewapp.api.shapes import FindingId, Given, Number, number_of
from reviewapp.models import Document, Errand, Member
from reviewapp.services import fixes, refining
from reviewapp.services.errands import calibration, challenge, control, debate, probe

Name = Annotated[str, Field(description="The name of one of the team's reviewers, or `paste`.")]


class NewFixes(Given):
    """Suggest fixes, which are then listed among the document's."""

    kind: Literal["fixes"]
    writer: Name = ""
    finding: FindingId | None = Field(
        default=None, description="Default: every open one at the bar."
    )

    def start(self, document: Document, actor: Member) -> Errand:
        number = number_of(self.finding) if self.finding else None
        return fixes.suggest(document, self.writer, actor=actor, finding=number)


class NewRefine(Given):
    """Review and fix a copy until there is a reason to stop, and propose the changes."""

    kind: Literal["refine"]
    reviewer: Name = ""
    writer: Name = ""
    rotate: bool = Field(default=False, description="Change the models from round to round.")
    rounds: Number | None = None
    growth: Number | None = Field(
        default=None, description="The most that the text may grow, in percent."
    )
    cost_cap: str = Field(default="", description="US dollars, as in “2.50”.")

    def start(self, document: Document, actor: Member) -> Errand:
        options = refining.Options(**self.model_dump(exclude={"kind"}))
        return refining.start(document, options, actor=actor)


class NewDebate(Given):
    """Have a finding argued for and against, and judged."""

    kind: Literal["debate"]
    finding: FindingId
    argues_for: Name
    argues_against: Name
    judge: Name

    def start(self, document: Document, actor: Member) -> Errand:
        players = [self.argues_for, self.argues_against, self.judge]
        return debate.start(document, number_of(self.finding), players, actor=actor)


class NewChallenge(Given):
    """Put an objection to what a model said of a finding."""

    kind: Literal["challenge"]
    finding: FindingId
    reviewer: Name
    argument: str = ""
    source: str = Field(default="", description="Text that bears the argument out.")

    def start(self, document: Document, actor: Member) -> Errand:
        number, said = number_of(self.finding), self.argument
        return challenge.start(
            document, number, self.reviewer, actor=actor, said=said, source=self.source
        )


class NewControl(Given):
    """Repeat the last full look on the same text, to see how much of it is chance."""

    kind: Literal["control"]
    reviewer: Name = ""

    def start(self, document: Document, actor: Member) -> Errand:
        return control.start(document, self.reviewer, actor=actor)


class NewCalibration(Given):
    """Test reviewers on errors planted in a copy."""

    kind: Literal["calibration"]
    reviewers: list[str]
    seed: Number = calibration.USUAL_SEED

    def start(self, document: Document, actor: Member) -> Errand:
        return calibration.start(document, self.reviewers, actor=actor, seed=self.seed)


class NewProbe(Given):
    """The 11/10 probe. A document has one."""

    kind: Literal["probe"]
    reviewer: Name

    def start(self, document: Document, actor: Member) -> Errand:
        return probe.start(document, self.reviewer, actor=actor)


_Kinds = NewFixes | NewRefine | NewDebate | NewChallenge | NewControl | NewCalibration | NewProbe


class NewErrand(RootModel[Annotated[_Kinds, Field(discriminator="kind")]]):
    pass
