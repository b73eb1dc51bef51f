from collections.abc import Iterator
from typing import Any

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.opinions import models, see_through
from reviewapp.cli.options import (
    format_option,
)


@click.command()
@click.argument("name")
@click.option("--reviewer", metavar="MODEL", help="Default: the usual reviewer.")
@format_option
def probe(name: str, reviewer: str | None, form: str) -> int:
    """Ask once what would make it 11/10, and give the share of fixes against new features."""
    owner = boot()
    from reviewapp.services.errands.probe import start, used

    document = document_named(name, owner)
    if errand := used(document):
        click.echo(f"The probe runs once, and ran on revision {errand.revision.number}.", err=True)
    else:
        errand = start(document, models([reviewer], owner)[0], actor=owner)
    return see_through(errand, owner, form, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    from reviewapp.queries.reviewer_tests import probe_reading, probe_share

    yield probe_share(result)
    yield probe_reading(result)
