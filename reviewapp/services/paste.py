"""The reviewer that is a person's own chat assistant: show the prompt, take the reply."""

from django.db.models import Q

from reviewapp.core import limits
from reviewapp.core.drift import Judgement, classify
from reviewapp.core.errors import Refused, Stale
from reviewapp.core.grounding import Locator
from reviewapp.core.hashing import sha256
from reviewapp.core.storable import storable
from reviewapp.core.vocabulary import Flag
from reviewapp.core.wording import spaced
from reviewapp.llm.composing import is_own_prompt
from reviewapp.models import Action, Call, Look, LookKind, Member, Pass, PassState, Purpose, Role
from reviewapp.queries.desk import desk
from reviewapp.services import access, audit, passes, reviewers
from reviewapp.services.changing import changing, typed
from reviewapp.services.running.leases import lease_end
from reviewapp.services.running.material import Material

# A mix-up is with a document in recent use, and each one tried costs a read of its text.
_OTHER_DOCUMENTS_TRIED = 10


def awaited(review_pass: Pass) -> Look | None:
    """The next look that has no reply yet."""
    if review_pass.state != PassState.WAITING:
        return None
    return review_pass.looks.filter(kind=LookKind.PASTE, calls=None).first()


def prompt_for(review_pass: Pass) -> str:
    reviewers.require_cleared(review_pass.document_id, Look(kind=LookKind.PASTE))
    return Material(review_pass).whole_prompt().as_text()


def take_reply(
    review_pass: Pass,
    reply: str,
    *,
    actor: Member,
    may_ask: bool = False,
    assistant: str = "",
    for_look: int | None = None,
) -> Pass:
    """Store the reply. The pass is queued once every pasted look has one.

    With `may_ask`, a person is there to say whether a reply that was used before is meant.
    `for_look` is the key of the look that their page showed, so that a reply fills one look only.
    """
    access.require(actor, Role.EDITOR, review_pass.document)
    reply = checked_reply(reply)
    assistant = spaced(typed(assistant, "assistant's name", 200))
    judged = classify(reply, review_pass.revision.text)
    _check_document(judged, review_pass)
    prompt = prompt_for(review_pass)
    with changing(review_pass.document, actor) as locked:
        current = locked.passes.get(pk=review_pass.pk)
        look = awaited(current)
        if look is None or for_look not in (None, look.pk):
            if current.calls.filter(reply=reply).exists():
                return current  # A double click.
            if look:
                raise Stale("Another reply was pasted meanwhile. This one would be the next.")
            raise Refused(
                f"Pass {current.number} is no longer waiting for a reply. Start another review; "
                "if the text is the same, you can paste this reply there."
            )
        used = Call.objects.filter(review_pass__document=locked, reply=reply)
        used = used.filter(Q(review_pass__applied=True) | Q(review_pass=current))
        if may_ask and judged.kept and (same := used.first()):
            raise Stale(
                f"This is word for word the reply from pass {same.review_pass.number}. Copy the "
                "answer to the new prompt, from a new chat. Nothing was spent."
            )
        call = Call.objects.create(
            review_pass=current,
            look=look,
            purpose=Purpose.LOOK,
            prompt_hash=sha256(prompt),
            prompt=prompt,
            reply=reply,
        )
        look.model = assistant
        look.save(update_fields=["model"])
        if awaited(current) is None:
            current.state, current.lease_ends = PassState.QUEUED, lease_end()
            current.save()
        summary = f"Pasted a reply for pass {current.number}"
        audit.record(Action.REPLY_PASTED, summary, actor=actor, document=locked, covers=[call])
        return current


def can_go_on(waiting: Pass) -> bool:
    """Whether its panel has anything to go on with, should no further reply be pasted."""
    has_others = waiting.calls.exists() or waiting.looks.filter(kind=LookKind.MODEL).exists()
    return waiting.state == PassState.WAITING and has_others


def go_on_without(waiting: Pass, *, actor: Member) -> Pass:
    """Queue a panel's pass without the replies that it still waits for."""
    with changing(waiting.document, actor) as locked:
        current = locked.passes.get(pk=waiting.pk)
        if current.state != PassState.WAITING:
            return current  # A double click, or the reply came after all.
        if not can_go_on(current):
            raise Refused("This review has no reply to go on with. Paste one, or cancel it.")
        current.state, current.lease_ends = PassState.QUEUED, lease_end()
        current.save()
        summary = f"Went on with pass {current.number}, without the replies not yet pasted"
        audit.record(Action.PASS_REQUESTED, summary, actor=actor, document=locked)
        return current


def repairable(flagged: Pass) -> Look | None:
    """The pasted look that may have its one repair. Any later pass takes the offer away."""
    if flagged.document.passes.filter(number__gt=flagged.number).exists():
        return None
    return flagged.looks.exclude(repair_prompt="").first()


def take_repair(flagged: Pass, reply: str, *, actor: Member) -> Pass:
    """The corrected reply goes through beside the first, as a pass of its own."""
    access.require(actor, Role.EDITOR, flagged.document)
    reply = checked_reply(reply)
    _check_document(classify(reply, flagged.revision.text), flagged)
    with changing(flagged.document, actor) as locked:
        look = repairable(flagged)
        if look is None:
            repairs = Call.objects.filter(look__follows__review_pass=flagged, reply=reply)
            if again := repairs.filter(purpose=Purpose.REPAIR).first():
                return again.review_pass  # A double click.
            raise Refused(f"Pass {flagged.number} can no longer be repaired. Review it again.")
        planned = passes.replay(flagged, [look], desk(locked), actor, reason=flagged.reason)
        call = planned.calls.create(
            look=planned.looks.get(),
            purpose=Purpose.REPAIR,
            prompt_hash=sha256(look.repair_prompt),
            prompt=look.repair_prompt,
            reply=reply,
        )
        summary = f"Pasted a repair of the reply in pass {flagged.number}"
        audit.record(Action.REPLY_PASTED, summary, actor=actor, document=locked, covers=[call])
        return planned


def checked_reply(reply: str) -> str:
    reply = storable(reply)
    if len(reply.encode()) > limits.REPLY_BYTES:
        raise Refused("The reply is larger than 1 MB, which is the limit. Paste only the answer.")
    if is_own_prompt(reply):
        raise Refused(
            "That is Stet's prompt, not the reply to it. Paste the prompt into a new chat, then "
            "bring back what your assistant answers. Nothing was spent."
        )
    return reply


def _check_document(judged: Judgement, review_pass: Pass) -> None:
    if all(raised.flag is not Flag.UNGROUNDED for raised in judged.flags):
        return
    quotes = [quote for claim in judged.reply.claims for quote in claim.quotes]
    document = review_pass.document
    others = document.team.documents.exclude(pk=document.pk).order_by("-changed")
    for other in others[:_OTHER_DOCUMENTS_TRIED]:
        locator = Locator(other.latest_revision().text)
        if 2 * sum(bool(locator.find(quote)) for quote in quotes) > len(quotes):
            raise Refused(
                f"This reply quotes another document, “{other.name}”. Paste the reply to this "
                "document's prompt. Nothing was spent."
            )
