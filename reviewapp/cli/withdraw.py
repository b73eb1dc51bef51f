import click

from reviewapp.cli.boot import boot, document_named


@click.command()
@click.argument("name")
def withdraw(name: str) -> None:
    """Take back a document's latest revision, if it was the wrong file."""
    owner = boot()
    from reviewapp.services import withdrawing
    from reviewapp.services.running import runner

    document = document_named(name, owner)
    number = document.latest_revision().number
    if carrying := withdrawing.withdraw(document, actor=owner, seen=number):
        runner.finish(carrying)
    back = "The text before it is back." if number > 1 else "The document's name is free again."
    click.echo(f"Revision {number} is withdrawn. {back}")
