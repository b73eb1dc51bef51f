"""Decides what kind of reply this is, which flags it raises and which findings it leaves."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reviewapp.core import lazy
from reviewapp.core.claims import Claim, Passage
from reviewapp.core.drift import flags
from reviewapp.core.drift.findings import read_findings
from reviewapp.core.drift.remarks import Reading, read_remarks
from reviewapp.core.drift.values import Judgement, Kept, Raised
from reviewapp.core.grounding import Locator
from reviewapp.core.replies import Reply, read_reply
from reviewapp.core.storable import storable
from reviewapp.core.vocabulary import DRIFTED, ReplyKind, Severity

_BLANK_TO_FILL = lazy.pattern(r"<[^<>]+>")


def classify(
    reply: str, document_text: str, *, cut_off: bool = False, bar: Severity = Severity.BLOCKER
) -> Judgement:
    """Judges a fresh look's reply. With no `document_text`, quotes are not looked up.

    `cut_off` and `bar` are as for `read_reply`, which also refuses a reply over the limits.
    """
    read = read_reply(reply, bar=bar, cut_off=cut_off)
    raw = storable(reply)
    reading, claims_stand = _reading(read)
    claims = _grounded(read, document_text) if claims_stand else ()
    raised = list(_flags(raw, read, reading, claims_stand))
    kind = reading.kind
    if raised and kind is ReplyKind.CLEAN:
        # Whatever a flagged reply is, it is not a sound "no issues".
        kind = ReplyKind.CRITIQUE if _objects(read) else ReplyKind.PROSE
    if document_text and (invented := flags.ungrounded(claims, quotes_guessed=not read.from_json)):
        raised.append(invented)
        claims = _salvaged(claims)
    return Judgement(kind, tuple(raised), read, claims, reading.unsure)


def overruled(
    reply: str, document_text: str, *, cut_off: bool = False, bar: Severity = Severity.BLOCKER
) -> tuple[Kept, ...]:
    """Every claim that can be read from a reply, for when a person overrules its flag."""
    return _grounded(read_reply(reply, bar=bar, cut_off=cut_off), document_text)


def _is_example(claim: Claim) -> bool:
    """Whether it is the prompt's blank form, sent back unfilled."""
    return bool(_BLANK_TO_FILL.fullmatch(claim.title) and _BLANK_TO_FILL.fullmatch(claim.why))


def _reading(read: Reply) -> tuple[Reading, bool]:
    """The reply's kind, and whether its claims are findings."""
    claims = [claim for claim in read.claims if not _is_example(claim)]
    if not claims:
        return read_remarks(read.remarks, listed_none=read.readable), False
    listed = read_findings(read, claims)
    if listed.kind is ReplyKind.CRITIQUE:
        return listed, True
    around = read_remarks(read.remarks, listed_none=True)
    if listed.kind is ReplyKind.CLEAN:
        return replace(around, unsure=True), False
    # The list may hold only compliments, and the one real objection stand below it.
    return (around if around.kind is ReplyKind.CRITIQUE and not around.unsure else listed), False


def _objects(read: Reply) -> bool:
    return read.ship is False or any(each.met is False for each in read.requirements)


def _flags(raw: str, read: Reply, reading: Reading, claims_stand: bool) -> Iterator[Raised]:
    if claims_stand:
        if not read.readable:
            yield flags.off_format(raw, flags.UNREADABLE)
    elif reason := _why_no_findings(raw, read, reading):
        yield reason
    if read.cut_off:
        yield flags.truncated(raw)


def _why_no_findings(raw: str, read: Reply, reading: Reading) -> Raised | None:
    """None if the reply is clean, or if being cut off explains it."""
    if read.claims and all(map(_is_example, read.claims)):
        return flags.off_format(read.claims[0].title, flags.THE_PROMPT)
    if read.claims and reading.kind in DRIFTED:
        return flags.drift(reading.kind, reading.words)
    has_words = bool(reading.words) and not reading.words.startswith(("{", "["))
    if read.cut_off and not (reading.kind in DRIFTED and has_words and read.ship is None):
        return None
    if reading.kind is ReplyKind.CRITIQUE or reading.refusal:
        return flags.off_format(
            reading.words, flags.REFUSAL if reading.refusal else flags.UNREADABLE
        )
    if _objects(read):
        unmet = [each.requirement for each in read.requirements if each.met is False]
        return flags.off_format(*((unmet[0], flags.UNMET) if unmet else (raw, flags.NO_REASON)))
    if reading.kind is ReplyKind.CLEAN:
        return None
    if not has_words:
        return flags.off_format(raw, flags.UNREADABLE if raw.strip() else flags.EMPTY)
    return flags.drift(reading.kind, reading.words)


def _grounded(read: Reply, text: str) -> tuple[Kept, ...]:
    locator = Locator(text)

    def passages(claim: Claim) -> tuple[Passage, ...]:
        if not text:
            return tuple(Passage(quote, None) for quote in claim.quotes)
        return tuple(locator.ground(claim.quotes, f"{claim.title} {claim.why}"))

    claims = enumerate(read.claims)
    return tuple(
        Kept(index, each, passages(each)) for index, each in claims if not _is_example(each)
    )


def _salvaged(claims: Sequence[Kept]) -> tuple[Kept, ...]:
    """An invented quote stays on record as that. From a flagged reply it blocks nothing."""
    # If no quote at all is in the document, the omissions are probably another document's too.
    if any(each.is_located for each in claims):
        return tuple(claims)
    return tuple(each for each in claims if each.claim.quotes)
