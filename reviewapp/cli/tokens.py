import click

from reviewapp.cli.boot import boot
from reviewapp.core.errors import Refused
from reviewapp.core.storable import storable
from reviewapp.core.wording import spaced


@click.command()
@click.argument("name")
@click.option("--revoke", is_flag=True, help="Revoke the token of this name instead.")
def token(name: str, revoke: bool) -> None:
    """Print a new API token that acts as the owner. It can't be shown again."""
    owner = boot()
    from reviewapp.services import tokens

    if not revoke:
        click.echo(tokens.make(name, actor=owner))
    elif found := owner.tokens.filter(name=spaced(storable(name)), revoked=None).first():
        tokens.revoke(found, actor=owner)
    else:
        raise Refused(f"You have no token called “{name}”. The API tokens page lists them.")
