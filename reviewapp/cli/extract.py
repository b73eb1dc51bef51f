import click

from reviewapp.cli.files import content_of, write_to


@click.command()
@click.argument("file")
def extract(file: str) -> None:
    """Print a file's text as Stet reads it."""
    from reviewapp.formats.read import read

    reading = read(content_of(file), file)
    write_to(None, reading.text.encode())
    for note in reading.notes:
        click.echo(note, err=True)
