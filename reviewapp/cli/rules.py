import os
import shutil
import tempfile
from pathlib import Path

import click

from reviewapp.cli.boot import boot
from reviewapp.cli.files import write_to
from reviewapp.core.errors import Refused


@click.command()
@click.option(
    "--output",
    metavar="FILE",
    help="Such as AGENTS.md or CLAUDE.md. Only Stet's own section of it is replaced.",
)
def rules(output: str | None) -> None:
    """Write the team's bar and stopping rules as instructions for an assistant."""
    team = boot().team
    from reviewapp.services import rules as standing

    if output is None or output == "-":
        write_to(None, standing.text(team).encode())
        if warning := standing.length_warning(team):
            click.echo(warning, err=True)
        return
    # Through a link, since CLAUDE.md is often one to AGENTS.md.
    path = Path(os.path.realpath(output))
    try:
        if path.exists() and not path.is_file():
            raise Refused(f"{output} is not an ordinary file. Name one, such as AGENTS.md.")
        before = path.read_bytes() if path.exists() else b""
        after = standing.placed_in(before, standing.section(team))
        if after != before:
            _replace(path, after)
    except OSError as error:
        raise Refused(f"Stet can't write {output}: {error.strerror}. It is unchanged.") from None
    click.echo(f"{output} is up to date." if after == before else f"Wrote the rules to {output}.")


def _replace(path: Path, content: bytes) -> None:
    """All or nothing, so that a full disk can't leave half of someone's file."""
    path.open("ab").close()  # Refuses a read-only file, and gives a new one the usual mode.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".stet-") as folder:
        draft = Path(folder, path.name)
        draft.write_bytes(content)
        shutil.copymode(path, draft)
        draft.replace(path)
