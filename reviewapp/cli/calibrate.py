from collections.abc import Iterator
from typing import Any

import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.files import content_of
from reviewapp.cli.opinions import models, see_through
from reviewapp.cli.options import (
    format_option,
)
from reviewapp.core.errors import Refused
from reviewapp.core.wording import counted, listed, shortened


@click.command()
@click.argument("name")
@click.option("--reviewer", "reviewers", metavar="MODEL", multiple=True, help="May be repeated.")
@click.option("--seed", type=int, default=1, help="Another seed plants other errors.")
@click.option("--set", "labelled", metavar="FILE", help="Score this labelled set (JSON lines).")
@click.option("--rows", type=int, help="How many of the set's rows to draw. Default: 20.")
@format_option
def calibrate(
    name: str,
    reviewers: tuple[str, ...],
    seed: int,
    labelled: str | None,
    rows: int | None,
    form: str,
) -> int:
    """Test reviewers on a copy of the document with errors planted in it.

    With --set they read the set instead, and the test and its cost are kept with the document.
    """
    from reviewapp.core.scoring import USUAL_ROWS, labelled_rows

    if labelled is None and rows is not None:
        raise Refused("--rows limits a labelled set. Give one with --set FILE.")
    most = USUAL_ROWS if rows is None else rows
    drawn = [] if labelled is None else labelled_rows(content_of(labelled), most, seed)
    owner = boot()
    from reviewapp.services.errands import calibration

    document, names = document_named(name, owner), models(reviewers or [None], owner)
    errand = calibration.start(document, names, actor=owner, seed=seed, rows=drawn)
    return see_through(errand, owner, form, _lines)


def _lines(result: dict[str, Any]) -> Iterator[str]:
    from reviewapp.queries.reviewer_tests import HOW_TO_READ, measures

    what = f"Drew {counted(len(result['rows']), 'row')}" if result["rows"] else "Planted in a copy"
    yield f"{what}, with seed {result['seed']}"
    for plant in result["planted"]:
        yield f"  {plant['fault']}: {shortened(plant['words'], 160)}"
    if result["not_planted"]:
        yield f"  The text had no place for: {listed(result['not_planted'])}."
    for score in result["reviewers"]:
        yield f"\n{score['name']}"
        yield from (f"  {label}: {figure}" for label, figure in measures(score))
        hits = zip(result["planted"], score.get("hits", ()), strict=False)
        if missed := [plant["fault"] for plant, hit in hits if not hit]:
            yield f"  Missed: {listed(missed)}"
    yield f"\n{HOW_TO_READ}"
