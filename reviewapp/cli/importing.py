import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.files import content_of


@click.command("import")
@click.argument("name")
@click.argument("file")
@click.option("--about", metavar="PATH", default="", help="Which file, if the report has several.")
def import_report(name: str, file: str, about: str) -> None:
    """Add the findings in a SARIF, Vale or LanguageTool report to a document."""
    content, owner = content_of(file), boot()
    from reviewapp.services import importing

    revision = document_named(name, owner).latest_revision()
    for line in importing.import_report(revision, content, actor=owner, file=about).lines:
        click.echo("".join(filter(str.isprintable, line)))
