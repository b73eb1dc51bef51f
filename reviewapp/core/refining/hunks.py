"""Rounds of splices, each made on the last one's text, as changes to the first text."""

from collections.abc import Sequence

from reviewapp.core.fixes import Suggestion
from reviewapp.core.refining.values import Hunk
from reviewapp.core.splices import Splice, spliced


def composed(original: str, hunks: Sequence[Hunk], fixes: Sequence[Suggestion]) -> tuple[Hunk, ...]:
    """`fixes` were made on the original with `hunks` in it. Changes that touch become one."""
    text = spliced(original, (hunk.splice for hunk in hunks))
    reasons: dict[Splice, tuple[int, ...]] = {}
    for fix in fixes:
        for each in fix.splices:
            reasons[each] = (*reasons.get(each, ()), fix.number)
    # From the end, so that the offsets of those still to come hold.
    for splice in sorted(reasons, key=lambda each: each.span)[::-1]:
        text = spliced(text, [splice])
        hunks = _with(original, text, hunks, Hunk(splice, reasons[splice]))
    return tuple(hunk for hunk in hunks if hunk.splice.old != hunk.splice.new)


def _with(original: str, after: str, hunks: Sequence[Hunk], added: Hunk) -> list[Hunk]:
    before: list[Hunk] = []
    joined: list[Hunk] = []
    (start, end), shift = added.splice.span, 0
    for hunk in hunks:
        at = hunk.splice.start + shift
        until = at + len(hunk.splice.new)
        if at > added.splice.end:
            break
        if until < added.splice.start:
            before.append(hunk)
        else:
            joined.append(hunk)
            start, end = min(start, at), max(end, until)
        shift += _gain(hunk)
    first, last = start - sum(map(_gain, before)), end - shift
    splice = Splice(first, last, original[first:last], after[start : end + _gain(added)])
    problems = sorted({number for hunk in (*joined, added) for number in hunk.problems})
    return [*before, Hunk(splice, tuple(problems)), *hunks[len(before) + len(joined) :]]


def _gain(hunk: Hunk) -> int:
    return len(hunk.splice.new) - len(hunk.splice.old)
