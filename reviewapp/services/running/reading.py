"""One reply: grounded, guarded, and if need be asked about or repaired."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from reviewapp.core import drift, second_thoughts
from reviewapp.core.claims import Passage, Span
from reviewapp.core.drift import Judgement, Kept
from reviewapp.core.errors import Refused
from reviewapp.core.grounding import Locator
from reviewapp.core.vocabulary import Severity
from reviewapp.llm import prompting
from reviewapp.llm.answers import read_kind
from reviewapp.llm.values import ModelFailed, Prompt
from reviewapp.models import Call, Purpose

Ask = Callable[[Purpose, Prompt], Call]


@dataclass(frozen=True)
class Judge:
    """Of replies about one text, or about one part of it."""

    text: str
    bar: Severity
    part: Span | None = None

    def __call__(self, call: Call) -> Judgement:
        """A quote is looked for in the part first: its twin elsewhere was not under review."""
        if self.part:
            judged = self._against(self.text[slice(*self.part)], call)
            if not judged.flags and not second_thoughts.misquotes(judged):
                return replace(judged, kept=tuple(map(self._shifted, judged.kept)))
        judged = self._against(self.text, call)
        return replace(judged, kept=self._in_part_first(judged.kept))

    def overruled(self, call: Call) -> tuple[Kept, ...]:
        kept = drift.overruled(call.reply, self.text, cut_off=call.cut_off, bar=self.bar)
        return self._in_part_first(kept)

    def repaired(self, judged: Judgement, call: Call, repair: Call) -> Judgement:
        return second_thoughts.repaired(judged, self(repair), call.reply, self.text, self.bar)

    def _against(self, text: str, call: Call) -> Judgement:
        return drift.classify(call.reply, text, cut_off=call.cut_off, bar=self.bar)

    def _shifted(self, kept: Kept) -> Kept:
        by = self.part[0] if self.part else 0
        passages = (
            Passage(each.text, each.span and (each.span[0] + by, each.span[1] + by))
            for each in kept.passages
        )
        return replace(kept, passages=tuple(passages))

    def _in_part_first(self, found: Sequence[Kept]) -> tuple[Kept, ...]:
        if not self.part:
            return tuple(found)
        inside, whole = Locator(self.text[slice(*self.part)]), Locator(self.text)

        def placed(kept: Kept) -> Kept:
            hint = f"{kept.claim.title} {kept.claim.why}"
            here = self._shifted(replace(kept, passages=inside.ground(kept.claim.quotes, hint)))
            rest = whole.ground([each.text for each in here.passages if not each.span], hint)
            return replace(kept, passages=(*(each for each in here.passages if each.span), *rest))

        return tuple(map(placed, found))


def repair_request(judged: Judgement, reply: str) -> str:
    """Empty if the reply needs no repair, or is past it."""
    if not second_thoughts.can_be_repaired(judged, reply):
        return ""
    return prompting.repair_request(
        unreadable=second_thoughts.is_unreadable(judged),
        misquotes=second_thoughts.misquotes(judged),
    )


def settled(judge: Judge, prompt: Prompt, call: Call, ask: Ask) -> Judgement:
    """With at most one question and one repair. If either fails, the reply stands as judged."""
    judged = judge(call)
    try:
        if judged.unsure and not call.cut_off:
            said = read_kind(ask(Purpose.REPLY_KIND, prompting.reply_kind(call.reply)).reply)
            judged = second_thoughts.with_opinion(judged, said, call.reply)
        if request := repair_request(judged, call.reply):
            repair = ask(Purpose.REPAIR, prompting.repair(prompt, call.reply, request))
            return judge.repaired(judged, call, repair)
    except (ModelFailed, Refused):
        return judged
    return judged
