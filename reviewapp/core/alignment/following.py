"""Following a passage from one revision into the next."""

from difflib import SequenceMatcher

from reviewapp.core.alignment.results import Edit, EditKind, Fate, Followed
from reviewapp.core.claims import Span
from reviewapp.core.comparable import comparable
from reviewapp.core.grounding import Locator
from reviewapp.core.sentences import sentences

_KINDS: dict[str, EditKind] = {"replace": "changed", "insert": "inserted", "delete": "deleted"}


def _cover(spans: list[Span], first: int, last: int) -> Span:
    at = spans[first - 1][1] if first else 0
    return (spans[first][0], spans[last - 1][1]) if last > first else (at, at)


class Alignment:
    def __init__(self, old: str, new: str) -> None:
        self.old, self.new = old, new
        a, b = sentences(old), sentences(new)
        keys = [comparable(old[i:j]) for i, j in a], [comparable(new[i:j]) for i, j in b]
        self._blocks = [
            (tag, _cover(a, i, j), _cover(b, k, m))
            for tag, i, j, k, m in SequenceMatcher(None, *keys, autojunk=False).get_opcodes()
        ]
        self.edits = tuple(Edit(o, n, _KINDS[tag]) for tag, o, n in self._blocks if tag != "equal")

    def follow(self, start: int, end: int) -> Followed:
        near = [n for _, o, n in self._blocks if o[0] < end and start < o[1] and n[0] < n[1]]
        if not near:
            return Followed(Fate.DELETED, ())
        left, right = near[0][0], near[-1][1]
        for a, b in Locator(self.new[left:right]).find(self.old[start:end]):
            return Followed(Fate.UNCHANGED, ((left + a, left + b),))
        return Followed(Fate.EDITED, ((left, right),))


def align(old: str, new: str) -> Alignment:
    return Alignment(old, new)
