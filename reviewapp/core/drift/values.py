"""What the drift guard makes of a reply."""

from dataclasses import dataclass

from reviewapp.core.claims import Claim, Passage
from reviewapp.core.replies import Reply
from reviewapp.core.vocabulary import Flag, ReplyKind


@dataclass(frozen=True)
class Raised:
    """A flag, the words of the reply that raised it, and one sentence for the writer."""

    flag: Flag
    words: str
    why: str


@dataclass(frozen=True)
class Kept:
    """A claim that should enter the ledger. `index` is its place in the reply."""

    index: int
    claim: Claim
    passages: tuple[Passage, ...]

    @property
    def is_located(self) -> bool:
        return any(passage.span for passage in self.passages)


@dataclass(frozen=True)
class Judgement:
    kind: ReplyKind
    flags: tuple[Raised, ...]
    reply: Reply
    kept: tuple[Kept, ...]
    # The text alone was unclear, so a second opinion on the kind is worth asking for.
    unsure: bool = False
