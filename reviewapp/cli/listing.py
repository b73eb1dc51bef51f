import json
from typing import TYPE_CHECKING

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.exits import Exit
from reviewapp.cli.options import (
    format_option,
)
from reviewapp.core.wording import counted

if TYPE_CHECKING:
    from reviewapp.models import Member
    from reviewapp.queries.desk import Desk

# Documents read together. It bounds memory, and the number of values in one query.
_BATCH = 200


@click.command("list")
@click.argument("name", required=False)
@format_option
def listing(name: str | None, form: str) -> int:
    """List the documents, or the findings of the one called NAME.

    Exit status with NAME: 0 ship, 1 no-ship, 2 refused, 3 undecided, 4 Stet's own fault.
    """
    owner = boot()
    from reviewapp.queries.desk import desk

    if name is not None:
        return show_standing(desk(document_named(name, owner)), form)
    _show_documents(owner, form)
    return 0


def show_standing(now: "Desk", form: str) -> int:
    """Print what `stet review` does, and who has signed. Gives the verdict's exit status."""
    from reviewapp.cli.showing import as_text, harmless
    from reviewapp.queries.result import result

    signer = str(now.sign_off.signer) if now.sign_off else None
    if form == "json":
        click.echo(json.dumps(result(now) | {"signed_by": signer}, indent=2))
    else:
        click.echo(as_text(now) + (harmless(f"\n\nSigned off by {signer}.") if signer else ""))
    return Exit.of(now.verdict.decision)


def _show_documents(owner: "Member", form: str) -> None:
    from reviewapp.cli.showing import harmless
    from reviewapp.queries import overview
    from reviewapp.queries.result import SCHEMA

    documents = list(overview.documents(owner.team))
    rows = [
        {
            "document": each.document.name,
            "revision": each.revision.number,
            "decision": each.verdict.decision,
            "in_the_way": len(each.verdict.in_the_way),
            "signed_by": str(each.sign_off.signer) if each.sign_off else None,
        }
        for start in range(0, len(documents), _BATCH)
        for each in overview.desks(documents[start : start + _BATCH])
    ]
    if form == "json":
        click.echo(json.dumps({"schema": SCHEMA, "documents": rows}, indent=2))
        return
    if not rows:
        click.echo("There are no documents yet. Add one with `stet review FILE`.")
    for row in rows:
        notes = [f"revision {row['revision']}"]
        if isinstance(count := row["in_the_way"], int) and count:
            notes.append(f"{counted(count, 'finding')} in the way")
        if row["signed_by"]:
            notes.append(f"signed off by {row['signed_by']}")
        line = f"{row['decision']:<10} {row['document']} ({', '.join(notes)})"
        click.echo(harmless(line.replace("\n", " ")))
