"""The calls that one look takes, cut to fit a model's context. The same input, the same calls."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from reviewapp.core.claims import CheckResult, Span, touches
from reviewapp.core.coverage import Terms
from reviewapp.core.excerpts import Excerpts
from reviewapp.core.parts import Divider
from reviewapp.core.wording import shortened
from reviewapp.llm import prompting
from reviewapp.llm.tokens import ESTIMATE_MARGIN, estimate_tokens
from reviewapp.llm.values import Prompt

# All sizes are in tokens. A part is about 2,000 words: smaller ones are read more closely, and
# each repeats the instructions.
PART = 3000
# Up to here a text is one call: two parts and a look across them would cost three times as much.
_SHORT = 4000
# A text under twice this is not split again: it is not what makes a prompt or a reply too long.
SMALLEST_PART = 200
# The outline and excerpts beside a part, as a share of its size.
_REFERENCE_SHARE = 0.4
# Taken when the context is unknown. More would have a local server set aside a great deal of
# memory; with less, more looks across the parts get only a digest.
_ASSUMED_WINDOW = 40_000
_REPLY = 1024
# Listed beside a part or a digest. One left off may be reported twice, and is then linked.
MOST_CHECKS = 8


class Reach(StrEnum):
    WHOLE = "whole"
    PART = "part"
    ACROSS = "across"
    EDITS = "edits"


@dataclass(frozen=True)
class Task:
    reach: Reach
    prompt: Prompt
    span: Span | None = None  # Of a part.
    where: str = ""
    note: str = ""  # What the writer should know about how much it shows.
    # What takes its place if it proves too long. Nothing, if it can't be made smaller.
    smaller: Callable[[], list["Task"]] = field(default=list, compare=False)

    @property
    def tokens(self) -> int:
        return estimate_tokens(self.prompt.as_text())


class Planner:
    def __init__(
        self, text: str, terms: Terms, results: Sequence[CheckResult], window: int | None
    ) -> None:
        self.text, self.terms, self.results = text, terms, results
        self.size = estimate_tokens(text)
        window = window or _ASSUMED_WINDOW
        self.longest_prompt = int((window - min(_REPLY, window // 4)) / ESTIMATE_MARGIN)
        self._instructions = estimate_tokens(prompting.across("", terms, (), "").as_text())
        # For the document's own words, in any one call.
        self.room = max(SMALLEST_PART, self.longest_prompt - self._instructions)
        self._part_size = max(SMALLEST_PART, min(PART, int(self.room / (1 + _REFERENCE_SHARE))))

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self.text, estimate_tokens)

    @cached_property
    def divider(self) -> Divider:
        return Divider(self.excerpts.outline, self.excerpts.whole_sentences, estimate_tokens)

    def full_look(self) -> list[Task]:
        if not self._is_short:
            return self._in_parts(self._part_size)

        def smaller() -> list[Task]:
            return self._in_parts(_half(self.size)) if self.size >= 2 * SMALLEST_PART else []

        prompt = prompting.fresh_look(self.text, self.terms, self.results)
        return [Task(Reach.WHOLE, prompt, smaller=smaller)]

    def rough_full_look(self) -> tuple[int, int]:
        """Its calls and their prompts' tokens, by arithmetic that is quick enough for a page."""
        if self._is_short:
            return 1, self._instructions + self.size
        calls = math.ceil(self.size / self._part_size) + 1
        parts = int(self.size * (1 + _REFERENCE_SHARE))
        return calls, calls * self._instructions + parts + min(self.size, self.room)

    def checks_in(self, spans: Sequence[Span]) -> list[CheckResult]:
        def is_here(result: CheckResult) -> bool:
            return any(each.span and touches(each.span, spans) for each in result.passages)

        return [result for result in self.results if is_here(result)][:MOST_CHECKS]

    @property
    def _is_short(self) -> bool:
        return self.size <= min(_SHORT, self.room)

    def _in_parts(self, most: int) -> list[Task]:
        return [*self._parts((0, len(self.text)), most), self._across()]

    def _parts(self, span: Span, most: int) -> list[Task]:
        reference = int(most * _REFERENCE_SHARE)
        outline = self.excerpts.contents(reference // 2)
        room = reference - estimate_tokens(outline)
        return [self._part(each, outline, room) for each in self.divider.divide(span, most)]

    def _part(self, span: Span, outline: str, room: int) -> Task:
        text, excerpts = self.text[slice(*span)], self.excerpts
        elsewhere = excerpts.shown(excerpts.fitting(excerpts.needed_by(span), room))
        prompt = prompting.part(text, self.terms, self.checks_in([span]), outline, elsewhere)
        where = excerpts.outline.address(span[0]) or f"“{shortened(text[:200], 40)}”"
        size = estimate_tokens(text)

        def smaller() -> list[Task]:
            return self._parts(span, _half(size)) if size >= 2 * SMALLEST_PART else []

        return Task(Reach.PART, prompt, span, f"from {shortened(where, 80)}", smaller=smaller)

    def _across(self) -> Task:
        if self.size > self.room:
            return self._digest(self.room)
        prompt = prompting.across(self.text, self.terms, self.results[:MOST_CHECKS])
        return Task(Reach.ACROSS, prompt, smaller=lambda: [self._digest(self.size // 2)])

    def _digest(self, room: int) -> Task:
        outline = self.excerpts.contents(room // 3)
        facts = self.excerpts.facts(self.terms.asked)
        shown = self.excerpts.fitting(facts, room - estimate_tokens(outline))
        digest = self.excerpts.shown(shown)
        note = (
            "The whole text was too much for the model at once, so the look across the parts saw "
            "a digest: the outline and the sentences with figures, dates and definitions"
            + (f" ({len(shown):,} of {len(facts):,} fitted)" if len(shown) < len(facts) else "")
            + ". It can miss other contradictions between parts, and omissions."
        )
        size = estimate_tokens(outline + digest)

        def smaller() -> list[Task]:
            return [self._digest(min(room, size) // 2)] if size >= 2 * SMALLEST_PART else []

        prompt = prompting.across(digest, self.terms, (), outline)
        return Task(Reach.ACROSS, prompt, note=note, smaller=smaller)


def _half(size: int) -> int:
    """With some slack, so that there is a choice of places to cut."""
    return math.ceil(size * 0.6)
