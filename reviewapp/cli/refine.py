import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.exits import Exit
from reviewapp.cli.files import content_of, name_for, read_brief, write_to
from reviewapp.cli.options import (
    bar_option,
    brief_option,
    document_option,
    format_option,
)
from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity

if TYPE_CHECKING:
    from reviewapp.models import Document, Errand, Member


@click.command()
@click.argument("file", required=False)
@document_option
@brief_option
@bar_option
@click.option("--reviewer", metavar="MODEL", default="", help="Default: the last one used.")
@click.option("--writer", metavar="MODEL", default="", help="Default: not the reviewer.")
@click.option("--rotate", is_flag=True, help="These two and all models set up take turns.")
@click.option("--draft", is_flag=True, help="Start from a draft written from the brief.")
@click.option("--rounds", type=int, metavar="N", help="Rounds of fixes, up to 8. Default: 3.")
@click.option("--max-growth", "growth", type=int, metavar="PERCENT", help="Default: 20.")
@click.option("--max-cost", "cost_cap", metavar="DOLLARS", default="", help="For this run.")
@click.option("--output", metavar="FILE", help="Write the proposed text here, as Markdown.")
@format_option
def refine(
    file: str | None,
    document: str | None,
    brief: str | None,
    bar: str | None,
    output: str | None,
    form: str,
    **options: Any,
) -> int:
    """Review, fix and re-check a copy of FILE or of a stored document, and propose the changes.

    FILE is stored as the document's next revision. The proposal is not: accept it in the web app.

    Exit status, for the proposed text: 0 nothing is left at the bar, 1 something is open,
    2 refused, 3 it can't be told (a flag, a failure, an unconfirmed fix), 4 Stet's own fault.
    """
    if file is None and document is None:
        raise Refused("Give a FILE, or --document NAME.")
    if output:
        _check_output(output, file)
    owner = boot()
    from django.db import transaction

    from reviewapp.cli import proposals
    from reviewapp.services import refining

    with transaction.atomic():
        target = _document(file, document, brief, bar, owner, draft=options["draft"])
        errand = refining.start(target, refining.Options(**options), actor=owner)
        if "paste" in errand.roles:
            raise Refused("Refine needs a model here. Name one with --reviewer, or set one up.")
    errand = _finished(errand, owner)
    if not errand.result:
        click.echo(errand.error or "The run was cancelled.", err=True)
        return Exit.OWN_FAULT if errand.error else Exit.INTERRUPTED
    shown = proposals.as_json(errand)
    click.echo(json.dumps(shown, indent=2) if form == "json" else proposals.as_text(shown))
    if output:
        write_to(output, (shown["text"].removesuffix("\n") + "\n").encode())
    return proposals.exit_status(errand)


def _check_output(output: str, file: str | None) -> None:
    """Before anything is paid for."""
    target = Path(output)
    if output == "-" or target.is_dir() or not target.parent.is_dir():
        raise Refused(f"Stet can't write {output}. Give --output a file in a folder that exists.")
    if file and target.exists() and Path(file).exists() and target.samefile(file):
        raise Refused("That would overwrite your own file. Give --output another name.")


def _document(
    file: str | None,
    name: str | None,
    brief: str | None,
    bar: str | None,
    owner: "Member",
    *,
    draft: bool,
) -> "Document":
    from reviewapp.services import documents, revisions
    from reviewapp.services.changing import typed
    from reviewapp.services.revisions import Incoming

    incoming = None if file is None else Incoming.of_file(content_of(file), Path(file).name)
    name = typed(name_for(file or "") if name is None else name, "name")
    terms = documents.Settings(
        bar=Severity(bar) if bar else None, brief=None if brief is None else read_brief(brief)
    )
    for note in incoming.reading.notes if incoming else ():
        click.echo(note, err=True)
    if (incoming or draft) and not owner.team.documents.filter(name=name).exists():
        # A document always has a revision, so one that is yet to be drafted starts as its title.
        first = incoming or Incoming.of_text(f"# {name}")
        return documents.create(first, replace(terms, name=name), actor=owner)
    found = document_named(name, owner)
    documents.change(found, terms, actor=owner)
    if incoming:
        revisions.add(found, incoming, actor=owner)
    return found


def _finished(errand: "Errand", owner: "Member") -> "Errand":
    from reviewapp.services.errands import asking, runner

    try:
        return runner.finish(errand)
    except KeyboardInterrupt:
        with suppress(Refused):
            asking.cancel(errand, actor=owner)
        raise
