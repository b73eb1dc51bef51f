import json
from typing import TYPE_CHECKING

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.files import read_reply
from reviewapp.cli.options import (
    format_option,
)
from reviewapp.core.errors import Refused

if TYPE_CHECKING:
    from reviewapp.models import Document, Errand, Member


@click.command()
@click.argument("name")
@click.option("--reviewer", metavar="MODEL", default="", help="Default: that of the last look.")
@click.option("--reply", metavar="FILE", help="A pasted second look. No model is called.")
@click.option("--take", is_flag=True, help="Add what only the control found to the ledger.")
@click.option("--take-from", type=int, metavar="N", help="Do that for control run N, and no more.")
@format_option
def control(
    name: str, reviewer: str, reply: str | None, take: bool, take_from: int | None, form: str
) -> None:
    """Look again at a document's unchanged text, to see how much of a list is noise.

    It uses none of the budget.
    """
    pasted = None if reply is None else read_reply(reply)
    owner = boot()
    from reviewapp.cli.showing import control_as_text
    from reviewapp.queries import controls
    from reviewapp.queries.desk import desk
    from reviewapp.queries.result import control_json
    from reviewapp.services.errands import control as service

    document = document_named(name, owner)
    if take_from is None:
        errand = _run(document, reviewer, pasted, owner)
    else:
        finished = {each.errand.number: each.errand for each in controls.controls(desk(document))}
        if take_from not in finished:
            raise Refused(f"This document has no finished control run {take_from}.")
        errand = finished[take_from]
    if take or take_from is not None:
        service.take(errand, actor=owner, anyway=True)
    found = controls.control(errand, desk(document))
    as_json = json.dumps(control_json(found), indent=2)
    click.echo(as_json if form == "json" else control_as_text(found))


def _run(document: "Document", reviewer: str, pasted: str | None, owner: "Member") -> "Errand":
    from django.db import transaction

    from reviewapp.models import LookKind
    from reviewapp.services import paste
    from reviewapp.services.errands import asking, runner
    from reviewapp.services.errands import control as service

    if pasted is not None and not paste.checked_reply(pasted).strip():
        raise Refused("That file is empty. Save your assistant's reply in it first.")
    with transaction.atomic():
        errand = service.start(document, reviewer if pasted is None else "paste", actor=owner)
        if pasted is None and errand.roles["reviewer"]["kind"] == LookKind.PASTE:
            raise Refused("Give a second reply to the same prompt with --reply, or use --reviewer.")
    errand = runner.finish(errand)
    if pasted is not None:
        asking.take_reply(errand, service.STEP, pasted, actor=owner)
        errand = runner.finish(errand)
    if not errand.result:
        raise Refused(errand.error or "The control run was cancelled.")
    return errand
