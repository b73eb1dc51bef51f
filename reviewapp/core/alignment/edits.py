"""The list of changes that a pairing amounts to."""

from collections.abc import Iterator

from reviewapp.core.alignment.pairing import Pair, Pairing, in_order, runs
from reviewapp.core.alignment.results import Edit
from reviewapp.core.alignment.revision import Revision
from reviewapp.core.claims import Span


def list_edits(pairing: Pairing) -> tuple[Edit, ...]:
    """Every change, in the order of the old text."""
    edits = [*_of_pairs(pairing)]
    for run in runs(pairing.free_old()):
        before = pairing.at_old(run.start - 1)
        edits.append(Edit(pairing.old.span(run), _after(pairing.new, before.new), "deleted"))
    for run in runs(pairing.free_new()):
        before = pairing.at_new(run.start - 1)
        edits.append(Edit(_after(pairing.old, before.old), pairing.new.span(run), "inserted"))
    return tuple(sorted(edits, key=lambda edit: (edit.old, edit.new)))


def links_differ(pairing: Pairing, old: Span, new: Span) -> bool:
    """A link that is lost or gained is a change of format; one that leads elsewhere is an edit."""
    before, after = pairing.old.links(old), pairing.new.links(new)
    return len(before) == len(after) and before != after


def _of_pairs(pairing: Pairing) -> Iterator[Edit]:
    old, new, pairs = pairing.old, pairing.new, pairing.pairs()
    stayed = set(in_order(pairs))
    moves: list[Pair] = []
    for pair in pairs:
        spans = old.span(pair.old), new.span(pair.new)
        a, b = old.units[pair.old.start], new.units[pair.new.start]
        end_a, end_b = old.token_range(pair.old)[1], new.token_range(pair.new)[1]
        identical = old.tokens[a.first : end_a] == new.tokens[b.first : end_b]
        same_body = identical or old.tokens[a.body : end_a] == new.tokens[b.body : end_b]
        if not same_body or links_differ(pairing, *spans):
            yield Edit(*spans, "changed")
            continue
        if not identical and a.first < a.body and b.first < b.body:
            # A new number can break a cross-reference, but the clause itself is as it was.
            labels = old.wording.span(a.first, a.body), new.wording.span(b.first, b.body)
            yield Edit(*(spans if a.heading and b.heading else labels), "changed")
        if pair not in stayed:
            _add_move(moves, pair)
    yield from (Edit(old.span(move.old), new.span(move.new), "moved") for move in moves)


def _add_move(moves: list[Pair], pair: Pair) -> None:
    if moves and (moves[-1].old.stop, moves[-1].new.stop) == (pair.old.start, pair.new.start):
        last = moves.pop()
        pair = Pair(range(last.old.start, pair.old.stop), range(last.new.start, pair.new.stop))
    moves.append(pair)


def _after(revision: Revision, units: range) -> Span:
    at = revision.span(units)[1] if units else 0
    return at, at
