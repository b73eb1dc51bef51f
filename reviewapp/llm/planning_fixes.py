"""The calls of a fixes-only look: the edits, and as much of the rest as they can have broken."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import Levenshtein, Postfix, Prefix

from reviewapp.core.alignment import Alignment, Edit
from reviewapp.core.claims import Span
from reviewapp.core.lineage.questions import Change
from reviewapp.llm import prompting
from reviewapp.llm.planning import PART, SMALLEST_PART, Planner, Reach, Task
from reviewapp.llm.tokens import estimate_tokens

# Tokens. Up to here the whole text is shown: beside the instructions, excerpts would save little.
_SHOWN_WHOLE = 1500
# Of the whole text's size, for sentences that only share rare words with the edits. More catches
# more conflicts that no figure, name or reference gives away, and saves less.
_AKIN_SHARE = 0.08
# Characters kept on each side of what changed. The whole sentence is among the excerpts.
_MARGIN = 24
_NOTE = (
    "The reviewer saw your edits with their surroundings, the outline, and the sentences elsewhere "
    "that share their terms, figures or references, not the whole text."
)


@dataclass(frozen=True)
class _Edited:
    before: str
    span: Span  # In the new text.
    left: tuple[Span, ...] = ()  # What stood just before the place that it was moved from.


def fixes_only(planner: Planner, old: str, alignment: Alignment) -> list[Task]:
    text = planner.text
    edits = [_edited(old, edit, alignment) for edit in alignment.edits]
    changes = [Change(each.before, text[slice(*each.span)]) for each in edits]
    whole = Task(
        Reach.EDITS,
        prompting.fixes_only(text, planner.terms, planner.results, changes),
        smaller=lambda: _halves(planner, edits, _tied(planner, edits)),
    )
    fits = whole.tokens <= planner.longest_prompt
    if fits and planner.size <= _SHOWN_WHOLE:
        return [whole]
    tasks = _fitted(planner, edits, _tied(planner, edits))
    return [whole] if fits and len(tasks) == 1 and whole.tokens <= tasks[0].tokens else tasks


def _edited(old: str, edit: Edit, alignment: Alignment) -> _Edited:
    start, end = edit.old
    if edit.kind != "moved" or not start:
        return _Edited(old[start:end], edit.new)
    return _Edited(old[start:end], edit.new, alignment.follow(max(0, start - _MARGIN), start).spans)


def _tied(planner: Planner, edits: Sequence[_Edited]) -> list[int]:
    excerpts, text = planner.excerpts, planner.text
    groups = (excerpts.tied_to(e.before, text[slice(*e.span)], e.span[0]) for e in edits)
    return sorted({number for group in groups for number in group})


def _fitted(planner: Planner, edits: Sequence[_Edited], tied: Sequence[int]) -> list[Task]:
    """What is tied to an edit is never left out. If it does not fit, it takes more calls."""
    excerpts, text = planner.excerpts, planner.text
    changes = [_trimmed(each.before, text[slice(*each.span)]) for each in edits]
    spans = [span for each in edits for span in (each.span, *each.left)]
    near = _surroundings(planner, edits)
    outline = excerpts.contents(min(planner.room, PART) // 5)
    edited = sum(estimate_tokens(change.before + change.after) for change in changes)
    spare = planner.room - excerpts.size({*near, *tied}) - edited - estimate_tokens(outline)
    # A long rewrite is new text, and is read in parts like any other.
    if (spare < 0 or edited > 4 * PART) and (halves := _halves(planner, edits, tied)):
        return halves
    said = " ".join(f"{each.before} {text[slice(*each.span)]}" for each in edits)
    akin = (number for number in excerpts.akin_to(said) if number not in near)
    more = excerpts.fitting(akin, min(spare, int(planner.size * _AKIN_SHARE)))
    shown = excerpts.shown([*near, *tied, *more])
    prompt = prompting.fixes_only(shown, planner.terms, planner.checks_in(spans), changes, outline)
    task = Task(Reach.EDITS, prompt, note=_NOTE, smaller=lambda: _halves(planner, edits, tied))
    return (task.tokens > planner.longest_prompt and task.smaller()) or [task]


def _surroundings(planner: Planner, edits: Sequence[_Edited]) -> set[int]:
    """A sentence on each side of each edit. Where small edits are so many that this would be most
    of the text, the sentence that a word or two changed in is their surroundings."""
    excerpts = planner.excerpts

    def around(edit: _Edited, by: int) -> list[int]:
        return [n for span in (edit.span, *edit.left) for n in excerpts.within(span, around=by)]

    def is_slight(edit: _Edited) -> bool:
        before, after = edit.before.split(), planner.text[slice(*edit.span)].split()
        return (
            bool(before and after) and 0 < Levenshtein.distance(before, after, score_cutoff=2) < 3
        )

    wide = {number for edit in edits for number in around(edit, 1)}
    if excerpts.size(wide) <= planner.size // 2:
        return wide
    return {number for edit in edits for number in around(edit, 0 if is_slight(edit) else 1)}


def _halves(planner: Planner, edits: Sequence[_Edited], tied: Sequence[int]) -> list[Task]:
    """Halve whichever is larger: the edits, or what is tied to them."""
    size = sum(estimate_tokens(each.before + planner.text[slice(*each.span)]) for each in edits)
    if len(tied) > 1 and planner.excerpts.size(tied) > max(4 * size, SMALLEST_PART):
        middle = len(tied) // 2
        return _fitted(planner, edits, tied[:middle]) + _fitted(planner, edits, tied[middle:])
    if len(edits) == 1 and size >= SMALLEST_PART:
        edits = _cut_in_two(planner, edits[0])
    if len(edits) < 2 or planner.size < 2 * SMALLEST_PART:
        return []
    wanted, middle = set(tied), len(edits) // 2
    return [
        task
        for half in (edits[:middle], edits[middle:])
        for task in _fitted(planner, half, [n for n in _tied(planner, half) if n in wanted])
    ]


def _cut_in_two(planner: Planner, edit: _Edited) -> list[_Edited]:
    (start, end), before = edit.span, edit.before
    at, middle = _middle(before), start + _middle(planner.text[start:end])
    first = replace(edit, before=before[:at], span=(start, middle))
    return [first, _Edited(before[at:], (middle, end))]


def _middle(text: str) -> int:
    half = len(text) // 2
    return text.find(". ", half, half + half // 2) + 1 or half


def _trimmed(before: str, after: str) -> Change:
    """Less the words at either end that stayed as they were."""
    if before == after:
        return Change(before, "(the same words, moved)")
    head = Prefix.similarity(before, after)
    tail = Postfix.similarity(before[head:], after[head:])
    start = before.rfind(" ", 0, max(0, head - _MARGIN)) + 1
    stop = before.find(" ", len(before) - tail + _MARGIN)
    dropped = len(before) - stop if stop >= 0 else 0
    lead, trail = "... " * bool(start), " ..." * bool(dropped)
    return Change(*(lead + side[start : len(side) - dropped] + trail for side in (before, after)))
