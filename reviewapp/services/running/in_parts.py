"""A model's look: each of its prompts asked, and split if it proves too long."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from reviewapp.core.claims import touches
from reviewapp.core.drift import Judgement, Kept
from reviewapp.core.errors import Refused
from reviewapp.core.grounding import Locator
from reviewapp.core.lineage.questions import Choice
from reviewapp.core.wording import shortened
from reviewapp.llm import client, prompting, turns
from reviewapp.llm.answers import read_answers
from reviewapp.llm.planning import PART, Reach, Task
from reviewapp.llm.values import ModelFailed, Prompt, TooLong
from reviewapp.models import Call, Look, Purpose
from reviewapp.services import reviewers
from reviewapp.services.running import calls
from reviewapp.services.running.leases import Lease
from reviewapp.services.running.material import Material
from reviewapp.services.running.reading import Judge, settled

# A cut-off reply is paid for, and a model that rambles would be cut off at any size.
_MOST_SPLITS_FOR_CUT_OFFS = 2
# One failed part may be bad luck. After this many, the rest would only wait to fail too.
_MOST_FAILURES = 3


@dataclass(frozen=True)
class Read:
    """What came of one prompt: a judgement or an error."""

    task: Task
    judged: Judgement | None = None
    prompt_hash: str = ""
    error: str = ""
    notes: tuple[str, ...] = ()
    # Its reply was cut off and smaller prompts took its place. Only its findings count.
    replaced: bool = False


class Reading:
    def __init__(self, lease: Lease, look: Look, material: Material) -> None:
        self._lease, self._look, self._material = lease, look, material
        self._endpoint = reviewers.endpoint(look)
        self._planner = material.planner(client.context_window(self._endpoint))
        self._failures: list[str] = []

    def all(self) -> list[Read]:
        tasks = self._material.tasks(self._planner)
        names = labels([task.reach for task in tasks])
        reads = calls.in_parallel(
            lambda each: self._read(*each, splits=0),
            zip(tasks, names, strict=True),
            most=turns.limit(self._endpoint),
        )
        return list(chain.from_iterable(reads))

    def _read(self, task: Task, label: str, splits: int) -> list[Read]:
        progress = f"{self._look.name} is reading {label or 'the document'}."
        try:
            call = self._ask(Purpose.LOOK, task.prompt, progress)
            judge = Judge(self._material.text, self._material.review_pass.terms.bar, task.span)
            read = Read(task, settled(judge, task.prompt, call, self._ask), call.prompt_hash)
        except TooLong as failure:
            if smaller := task.smaller():
                return self._each(smaller, label, splits)
            return self._failed(task, failure)
        except (ModelFailed, Refused) as failure:
            return self._failed(task, failure)
        if call.cut_off and splits < _MOST_SPLITS_FOR_CUT_OFFS and (smaller := task.smaller()):
            return [replace(read, replaced=True), *self._each(smaller, label, splits + 1)]
        return [self._without_false_omissions(read)]

    def _each(self, tasks: Sequence[Task], label: str, splits: int) -> list[Read]:
        return [read for task in tasks for read in self._read(task, label, splits)]

    def _failed(self, task: Task, failure: Exception) -> list[Read]:
        self._failures.append(str(failure))
        return [Read(task, error=str(failure))]

    def _ask(self, purpose: Purpose, prompt: Prompt, progress: str = "") -> Call:
        if len(self._failures) < _MOST_FAILURES:
            return calls.ask(self._lease, self._look, purpose, prompt, progress=progress)
        if saved := calls.saved(self._look, prompt):
            return saved
        raise ModelFailed(self._failures[0])

    def _without_false_omissions(self, read: Read) -> Read:
        """A part is told not to report omissions. One that it reports anyway is kept, unless the
        model can quote the very thing from another part."""
        if not (read.judged and read.task.span):
            return read
        missing = {f"M{k.index + 1}": k for k in read.judged.kept if not k.claim.quotes}
        supplied = self._supplied(missing, read.task) if missing else {}
        notes = (
            f"From one part the reviewer reported “{shortened(missing[key].claim.title, 120)}”"
            f", and withdrew it on seeing “{shortened(quote, 160)}” in another."
            for key, quote in supplied.items()
        )
        withdrawn = {missing[key].index for key in supplied}
        kept = tuple(each for each in read.judged.kept if each.index not in withdrawn)
        return replace(read, judged=replace(read.judged, kept=kept), notes=tuple(notes))

    def _supplied(self, missing: dict[str, Kept], task: Task) -> dict[str, str]:
        excerpts, own = self._planner.excerpts, [task.span] if task.span else []
        claims = {key: kept.claim for key, kept in missing.items()}
        akin = excerpts.akin_to(" ".join(f"{each.title} {each.why}" for each in claims.values()))
        outside = (number for number in akin if not touches(excerpts.spans[number], own))
        shown = excerpts.shown(excerpts.fitting(outside, min(PART, self._planner.room) // 2))
        if not shown:
            return {}
        try:
            call = self._ask(Purpose.FOLLOW_UP, prompting.is_it_elsewhere(claims, shown))
            answers = {} if call.cut_off else read_answers(call.reply)
        except (ModelFailed, Refused):
            return {}
        locator = Locator(shown)
        return {
            key: answer.quote
            for key, answer in answers.items()
            if key in missing and answer.choice is Choice.YES and locator.find(answer.quote)
        }


def labels(reaches: Sequence[Reach]) -> list[str]:
    """Such as "part 4 of 6". A look of one prompt has none."""
    count, names, number = sum(each is not Reach.ACROSS for each in reaches), [], 0
    for reach in reaches:
        number += reach is not Reach.ACROSS
        names.append("across the parts" if reach is Reach.ACROSS else f"part {number} of {count}")
    return names if len(names) > 1 else [""]
