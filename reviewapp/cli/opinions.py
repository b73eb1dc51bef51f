"""What the commands that ask for a second opinion share."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from reviewapp.cli.exits import Exit
from reviewapp.core.errors import Refused

if TYPE_CHECKING:
    from reviewapp.models import Errand, Member


def models(named: Sequence[str | None], owner: "Member") -> list[str]:
    """Each part that nobody was named for goes to a saved reviewer, an idle one if possible."""
    from reviewapp.core.casting import cast

    if "paste" in named:
        raise Refused("Replies to this are pasted in the browser. Here, name a model.")
    saved = list(owner.team.reviewers.values_list("name", flat=True))
    if not all(named) and not saved:
        raise Refused("No model is set up. Name one (see --help), or set one up in the browser.")
    return cast(named, saved)


def see_through(
    errand: "Errand", owner: "Member", form: str, lines: Callable[[dict[str, Any]], Iterable[str]]
) -> int:
    """Run the errand and print its result. The exit status says whether there is one."""
    from reviewapp.cli.showing import harmless
    from reviewapp.models import PassState
    from reviewapp.services.errands import asking, runner
    from reviewapp.services.running.faults import OWN_FAULT

    try:
        ended = runner.finish(errand)
    except KeyboardInterrupt:
        with suppress(Refused):
            asking.cancel(errand, actor=owner)
        raise
    is_done = ended.state == PassState.DONE
    if form == "json":
        total = ended.cost.total
        head = {"schema": 1, "document": ended.document.name, "revision": ended.revision.number}
        head |= {"kind": ended.kind, "state": ended.state, "error": ended.error}
        head |= {"dollars": None if total is None else float(total)}
        click.echo(json.dumps(head | ended.result, indent=2))
    elif is_done:
        click.echo(harmless("\n".join([*lines(ended.result), f"\nCost in all: {ended.cost}."])))
    if is_done:
        return 0
    click.echo(harmless(ended.error or f"This is {ended.state}. See it in the browser."), err=True)
    return Exit.OWN_FAULT if ended.error == OWN_FAULT else Exit.UNDECIDED
