"""`stet doctor`. It migrates and mends nothing, and calls no model."""

import os
from collections.abc import Callable, Iterator

import click

from reviewapp import environment
from reviewapp.cli.boot import set_up
from reviewapp.core.diagnosis import Note, State
from reviewapp.core.errors import Refused


@click.command()
def doctor() -> int:
    """Check the set-up, and say what to mend. Exit status: 0 working, 1 something is broken."""
    is_broken = False
    for subject, note in _examine():
        text = "".join(each if each.isprintable() else " " for each in note.text)
        click.echo(f"{note.state:<8} {subject}: {text}")
        is_broken = is_broken or note.state is State.BROKEN
    return int(is_broken)


def _examine() -> Iterator[tuple[str, Note]]:
    if problems := list(environment.problems()):
        yield from (("Settings", Note(State.BROKEN, each)) for each in problems)
        yield "The rest", Note(State.SKIPPED, "Mend the settings first.")
        return
    # A server that never answers would otherwise be waited for without end.
    os.environ.setdefault("PGCONNECT_TIMEOUT", "5")
    try:
        set_up()
    except Refused as refusal:
        yield "Data folder", Note(State.BROKEN, str(refusal))
        yield "The rest", Note(State.SKIPPED, "Mend the data folder first.")
        return
    from reviewapp.cli import doctor_checks as checks

    for subject, check in checks.OF_THE_MACHINE.items():
        yield subject, _tried(check)
    is_readable = True
    for subject, check in checks.OF_THE_DATABASE.items():
        note = _tried(check) if is_readable else Note(State.SKIPPED, "See above.")
        is_readable = is_readable and note.state is State.OK
        yield subject, note
    for subject, check in checks.OF_THE_DATA.items():
        yield subject, _tried(check) if is_readable else Note(State.SKIPPED, "See above.")


def _tried(check: Callable[[], Note]) -> Note:
    try:
        return check()
    except Refused as refusal:
        return Note(State.BROKEN, str(refusal))
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        return Note(State.BROKEN, f"This could not be checked: {type(error).__name__}: {cause}")
