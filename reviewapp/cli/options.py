"""Options and arguments that several commands take."""

import re

import click

from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity

document_option = click.option(
    "--document", metavar="NAME", help="Default: the file's absolute path."
)
brief_option = click.option("--brief", metavar="FILE", help="Audience, purpose and requirements.")
bar_option = click.option(
    "--bar",
    type=click.Choice([each.value for each in Severity], case_sensitive=False),
    help="The lowest severity that counts. Default: as before, or major.",
)
format_option = click.option(
    "--format", "form", type=click.Choice(["text", "json"]), default="text"
)


def finding_number(finding: str) -> int:
    if not (found := re.fullmatch(r"[Ff]?([0-9]{1,9})", finding.strip())):
        raise Refused("Name the finding by its id, such as F3.")
    return int(found[1])
