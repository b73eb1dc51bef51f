from reviewapp.core.drift.values import Judgement, Kept, Raised
from reviewapp.core.grounding import Locator
from reviewapp.core.replies import read_reply
from reviewapp.core.vocabulary import Flag, ReplyKind


def classify(reply: str, document_text: str, *, cut_off: bool = False) -> Judgement:
    read = read_reply(reply)
    if not read.readable:
        flag = Raised(Flag.PROSE, read.remarks[:200], "The reply names no fault.")
        return Judgement(ReplyKind.PROSE, (flag,), read, ())
    locator = Locator(document_text)
    kept = tuple(Kept(i, c, tuple(locator.ground(c.quotes))) for i, c in enumerate(read.claims))
    flags = (Raised(Flag.TRUNCATED, reply[-80:], "The reply was cut off."),) if cut_off else ()
    return Judgement(ReplyKind.CRITIQUE if kept else ReplyKind.CLEAN, flags, read, kept)
