from pathlib import Path
from typing import TYPE_CHECKING

import click

from reviewapp.cli.boot import database_explained, set_up, sole_migrator
from reviewapp.core.errors import Refused

if TYPE_CHECKING:
    from reviewapp.services.backups.archive import Manifest


@click.command()
@click.argument("file")
def backup(file: str) -> None:
    """Save everything in FILE, while Stet runs. Keep it private: it holds reviewers' keys."""
    path = _path(file)
    set_up()
    from reviewapp.services.backups import saving

    with database_explained("back up"):
        manifest = saving.save(path)
    click.echo(f"Backed up {_documents(manifest)} to {file}.")
    click.echo(
        "Only you can read the file. Keep it that way: it is not encrypted, and it holds every "
        "document, reviewers' keys and the secret that signs people in."
    )


@click.command()
@click.argument("file")
@click.option("--replace", is_flag=True, help="Replace the data here, after backing it up.")
def restore(file: str, replace: bool) -> None:
    """Bring back everything in FILE, or change nothing. SQLite and PostgreSQL take the same."""
    path = _path(file)
    set_up()
    from reviewapp.models import Team
    from reviewapp.queries import verifying
    from reviewapp.services.backups import restoring

    with database_explained("restore into"), sole_migrator():
        done = restoring.restore(path, replace=replace)
    if done.replaced:
        click.echo(f"What was here is backed up in {done.replaced}.")
    made = f"{done.manifest.made:%Y-%m-%d %H:%M} UTC"
    click.echo(f"Restored {_documents(done.manifest)} from the backup of {made}.")
    if any(verifying.verify(team).breaks for team in Team.objects.all()):
        click.echo("The audit trail is BROKEN. `stet audit verify` says where.")
    else:
        click.echo("The audit trail is whole. `stet link` signs you in.")


def _path(file: str) -> Path:
    if file in ("", "-"):
        raise Refused("A backup can't be piped. Give a file's name.")
    return Path(file)


def _documents(manifest: "Manifest") -> str:
    table = manifest.tables.get("reviewapp_document")
    count = table.rows if table else 0
    return f"{count:,} document{'s' * (count != 1)}"
