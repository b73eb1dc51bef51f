import sys

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.files import write_to
from reviewapp.core.errors import Refused


@click.command()
@click.argument("name")
@click.option("--output", metavar="FILE", required=True, help="The .docx to write.")
def export(name: str, output: str) -> None:
    """Write a document for Word, with its open findings as comments."""
    if output == "-" and sys.stdout.isatty():
        raise Refused("A Word file can't be shown in a terminal. Give --output a file's name.")
    owner = boot()
    from reviewapp.services import word

    copy = word.export(document_named(name, owner), actor=owner)
    write_to(output, copy.content)
    for warning in copy.warnings:
        click.echo(warning, err=True)
