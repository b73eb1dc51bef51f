"""The `stet` command. Nothing here loads Django until a command needs it."""

import gc
import sys
import traceback
from typing import NoReturn

import click

from reviewapp.cli.audit import audit
from reviewapp.cli.backup import backup, restore
from reviewapp.cli.calibrate import calibrate
from reviewapp.cli.control import control
from reviewapp.cli.deciding import decide, sign
from reviewapp.cli.disputes import challenge, debate
from reviewapp.cli.doctor import doctor
from reviewapp.cli.exits import Exit
from reviewapp.cli.export import export
from reviewapp.cli.extract import extract
from reviewapp.cli.importing import import_report
from reviewapp.cli.listing import listing
from reviewapp.cli.probe import probe
from reviewapp.cli.refine import refine
from reviewapp.cli.report import report
from reviewapp.cli.review import review
from reviewapp.cli.rules import rules
from reviewapp.cli.serve import link, serve, worker
from reviewapp.cli.tokens import token
from reviewapp.cli.withdraw import withdraw
from reviewapp.core.errors import Refused
from reviewapp.core.outages import outage


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="stet-review")
def stet() -> None:
    """Document review that ends. With no command, starts the web app."""


for _command in (
    *(serve, worker, link, doctor, backup, restore, token, audit, rules),
    *(extract, review, import_report, listing, decide, withdraw, sign, report, export),
    *(refine, control, debate, challenge, calibrate, probe),
):
    stet.add_command(_command)


def main() -> NoReturn:
    # Text is UTF-8 whatever the terminal's code page, so that it can be piped and read back.
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Starting makes many objects and frees few, and Python would search them again and again.
    gc.set_threshold(50_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


def run(arguments: list[str]) -> int:
    first = arguments[0] if arguments else "-"
    if first.startswith("-") and first not in ("-h", "--help", "--version"):
        arguments = ["serve", *arguments]
    # Not through click's own `main`, which exits with 1 on some errors: here 1 means "no-ship".
    try:
        with stet.make_context("stet", arguments) as context:
            return int(stet.invoke(context) or 0)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return Exit.REFUSED
    except Refused as refusal:
        click.echo(str(refusal), err=True)
        return Exit.REFUSED
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        return Exit.OWN_FAULT
    except Exception as error:
        if message := outage(error):
            click.echo(message, err=True)
            return Exit.REFUSED
        traceback.print_exc()
        click.echo("Stet ran into a fault of its own. Please report the lines above.", err=True)
        return Exit.OWN_FAULT
