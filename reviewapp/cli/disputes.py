from collections.abc import Iterator
from typing import Any

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.files import content_of
from reviewapp.cli.opinions import models, see_through
from reviewapp.cli.options import (
    finding_number,
    format_option,
)
from reviewapp.core.wording import spaced


@click.command()
@click.argument("name")
@click.argument("finding")
@click.option("--for", "proposer", metavar="MODEL", help="Argues that the problem is real.")
@click.option("--against", metavar="MODEL", help="Argues that it is not.")
@click.option("--judge", metavar="MODEL", help="Default, as for the others: a saved reviewer.")
@format_option
def debate(
    name: str, finding: str, proposer: str | None, against: str | None, judge: str | None, form: str
) -> int:
    """Have two models argue a finding, such as F3, before a third."""
    number, owner = finding_number(finding), boot()
    from reviewapp.services.errands.debate import start

    document = document_named(name, owner)
    players = models([proposer, against, judge], owner)
    return see_through(start(document, number, players, actor=owner), owner, form, _debate)


@click.command()
@click.argument("name")
@click.argument("finding")
@click.argument("argument", default="")
@click.option("--source", metavar="FILE", help="A source that supports you.")
@click.option(
    "--about",
    type=click.Choice(["finding", "not-fixed"]),
    help="Default: the “not fixed”, if there is one.",
)
@click.option("--reviewer", metavar="MODEL", help="Default: the usual reviewer.")
@format_option
def challenge(
    name: str,
    finding: str,
    argument: str,
    source: str | None,
    about: str | None,
    reviewer: str | None,
    form: str,
) -> int:
    """Dispute a finding or a "not fixed". Doubt with no argument or source is not forwarded."""
    from reviewapp.formats.read import read

    number = finding_number(finding)
    cited = "" if source is None else read(content_of(source), source).text
    owner = boot()
    from reviewapp.services.errands.challenge import start

    document, (model,) = document_named(name, owner), models([reviewer], owner)
    errand = start(
        document, number, model, actor=owner, said=argument, source=cited, about=about or ""
    )
    return see_through(errand, owner, form, _challenge)


def _debate(result: dict[str, Any]) -> Iterator[str]:
    from reviewapp.queries import disputes

    for side in result["sides"]:
        yield f"{side['side'].capitalize()} ({side['name']}): {side['argument']}"
        yield from map(_quote, side["quotes"])
    yield f"\n{result['finding']}: {disputes.headline(result)} ({result['judge']})"
    yield from _reasons(result)
    if result["judge_argued"]:
        yield disputes.JUDGE_ARGUED
    yield disputes.ADVICE_ONLY


def _challenge(result: dict[str, Any]) -> Iterator[str]:
    from reviewapp.queries import disputes

    yield disputes.route(result)
    yield f"\n{result['finding']}: {disputes.headline(result)} ({result['reviewer']})"
    yield f"  {result['note']}"
    yield from _reasons(result)
    yield disputes.ADVICE_ONLY
    if result["outcome"] == "I was wrong":
        yield "The finding's page in the browser leads to the decision, with this reason filled in."


def _reasons(result: dict[str, Any]) -> Iterator[str]:
    if result["reason"]:
        yield f"  {result['reason']}"
    if result["quote"]:
        yield _quote(result["quote"])


def _quote(quote: dict[str, Any]) -> str:
    return f"  {'Struck, not in the text: ' * quote['struck']}“{spaced(quote['text'])}”"
