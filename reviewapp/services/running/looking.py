"""One reviewer's look: get its replies, and make one outcome of them."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from reviewapp.core import requirements
from reviewapp.core.errors import Refused
from reviewapp.core.merging import merged
from reviewapp.core.unmet import unreported
from reviewapp.core.vocabulary import ReplyKind
from reviewapp.llm.planning import Reach, Task
from reviewapp.llm.values import ModelFailed, Prompt
from reviewapp.models import Look, LookKind, Purpose
from reviewapp.services.running.in_parts import Read, Reading, labels
from reviewapp.services.running.leases import Lease
from reviewapp.services.running.material import Material
from reviewapp.services.running.reading import Judge, repair_request
from reviewapp.services.running.tracing import Seen

# A look is of the first of these kinds that any of its replies is.
_KINDS = (ReplyKind.CRITIQUE, ReplyKind.PROSE, ReplyKind.PRAISE, ReplyKind.CLEAN)


def take_look(lease: Lease, look: Look, material: Material) -> Seen:
    try:
        if material.review_pass.overrules_id and look.follows:
            return _overruled(look, look.follows, material)
        is_pasted = look.kind == LookKind.PASTE
        reads = [_pasted(look, material)] if is_pasted else Reading(lease, look, material).all()
    except (ModelFailed, Refused) as failure:
        look.error = str(failure)
        return Seen(look)
    standing = [read for read in reads if not read.replaced]
    _note_coverage(look, standing)
    _note_replies(look, standing, material)
    kept = merged(read.judged.kept for read in reads if read.judged)
    if look.sound and not material.review_pass.base_id:
        kept += unreported((requirements.Checked(**row) for row in look.requirements), kept)
    return Seen(look, kept)


def _pasted(look: Look, material: Material) -> Read:
    judge = Judge(material.text, material.review_pass.terms.bar)
    call = look.calls.filter(purpose=Purpose.LOOK).first()
    if call is None:
        raise Refused("No reply was pasted, and the panel went on without it.")
    judged = judge(call)
    if repair := look.calls.filter(purpose=Purpose.REPAIR).first():
        judged = judge.repaired(judged, call, repair)
    elif judged.flags:
        look.repair_prompt = repair_request(judged, call.reply)
    return Read(Task(Reach.WHOLE, Prompt("", call.prompt)), judged, call.prompt_hash)


def _overruled(look: Look, flagged: Look, material: Material) -> Seen:
    """The other parts' findings are in the ledger already, from the flagged pass."""
    replies = []
    for part in (each for each in flagged.parts if each["state"] == "flagged"):
        span = None if part["start"] is None else (part["start"], part["end"])
        judge = Judge(material.text, material.review_pass.terms.bar, span)
        replies.append(judge.overruled(look.calls.get(prompt_hash=part["prompt_hash"])))
    look.sound, look.parts = True, [part | {"state": "read"} for part in flagged.parts]
    look.reply_kind, look.requirements = flagged.reply_kind, flagged.requirements
    look.said_ship = flagged.said_ship if len(flagged.parts) == 1 else None
    look.out_of_scope = flagged.out_of_scope
    return Seen(look, merged(replies))


def _note_coverage(look: Look, reads: Sequence[Read]) -> None:
    """A look is sound only if every part of it is."""
    look.parts, look.flags = [], []
    for read, label in zip(reads, labels([read.task.reach for read in reads]), strict=True):
        look.parts.append(_part(read, label))
        lead = f"{label.capitalize()}: " if label else ""
        raised = read.judged.flags if read.judged else ()
        look.flags += [asdict(each) | {"why": lead + each.why} for each in raised]
        if read.error and not look.error:
            look.error = lead + read.error
    look.sound = not look.flags and not look.error


def _part(read: Read, label: str) -> dict[str, Any]:
    start, end = read.task.span or (None, None)
    return {
        "label": label,
        "reach": read.task.reach,
        "where": read.task.where,
        "start": start,
        "end": end,
        "state": "failed" if not read.judged else "flagged" if read.judged.flags else "read",
        "notes": [note for note in (read.task.note, *read.notes) if note and read.judged],
        "prompt_hash": read.prompt_hash,
    }


def _note_replies(look: Look, reads: Sequence[Read], material: Material) -> None:
    judged = [read.judged for read in reads if read.judged]
    if not judged:
        return
    look.reply_kind = min((each.kind for each in judged), key=_KINDS.index)
    said = {read.judged.reply.ship if read.judged else None for read in reads}
    is_withdrawn = any(read.notes for read in reads)
    look.said_ship = None if is_withdrawn else False if False in said else said == {True} or None
    asides = dict.fromkeys(each.reply.out_of_scope for each in judged)
    look.out_of_scope = " ".join(filter(None, asides))
    look.requirements = [asdict(row) for row in _checklist(reads, material)]


def _checklist(reads: Sequence[Read], material: Material) -> list[requirements.Checked]:
    if base := material.review_pass.base:
        earlier = base.looks.filter(sound=True).first()
        rows = [requirements.Checked(**row) for row in earlier.requirements] if earlier else []
        return requirements.carried(rows, material.text)
    answers = [
        answer
        for read in reads
        if read.judged and read.task.reach is not Reach.PART
        for answer in read.judged.reply.requirements
    ]
    return requirements.checklist(material.review_pass.terms.asked, answers, material.text)
