"""One reviewer's look: get its reply, ground it and guard it."""

from dataclasses import asdict, dataclass

from reviewapp.core import drift
from reviewapp.core.drift import Kept
from reviewapp.core.errors import Refused
from reviewapp.llm.values import ModelFailed
from reviewapp.models import Look, LookKind, Purpose
from reviewapp.services.running.calls import ask
from reviewapp.services.running.leases import Lease
from reviewapp.services.running.material import Material


@dataclass(frozen=True)
class Seen:
    look: Look  # With its outcome filled in. It is saved when the pass is applied.
    kept: tuple[Kept, ...] = ()


def take_look(lease: Lease, look: Look, material: Material) -> Seen:
    if not look.is_sampled:
        look.sound = True
        return Seen(look)
    bar = material.review_pass.terms.bar
    try:
        if look.kind == LookKind.PASTE or material.review_pass.overrules_id:
            call = look.calls.get(purpose=Purpose.LOOK)
        else:
            call = ask(lease, look, Purpose.LOOK, material.whole_prompt())
        judged = drift.classify(call.reply, material.text, cut_off=call.cut_off, bar=bar)
    except (ModelFailed, Refused) as failure:
        look.error = str(failure)
        return Seen(look)
    look.reply_kind, look.said_ship = judged.kind, judged.reply.ship
    look.requirements = [asdict(answer) for answer in judged.reply.requirements]
    look.out_of_scope = judged.reply.out_of_scope
    if material.review_pass.overrules_id:
        look.sound = True
        return Seen(look, drift.overruled(call.reply, material.text, cut_off=call.cut_off, bar=bar))
    look.flags = [asdict(raised) for raised in judged.flags]
    look.sound = not judged.flags
    return Seen(look, judged.kept)
