import click

from reviewapp.cli.boot import boot, document_named
from reviewapp.cli.listing import show_standing
from reviewapp.cli.options import (
    finding_number,
    format_option,
)
from reviewapp.core.errors import NeedsReason, Refused
from reviewapp.core.rulings import Ruling
from reviewapp.core.vocabulary import Severity


@click.command()
@click.argument("name")
@click.argument("findings", nargs=-1, required=True, metavar="FINDING...")
@click.argument("decision", type=click.Choice([each.value for each in Ruling]))
@click.option("--reason", default="", help="Why. It appears in the report.")
@click.option("--severity", type=click.Choice([each.value for each in Severity]), help="With rate.")
@format_option
def decide(
    name: str,
    findings: tuple[str, ...],
    decision: str,
    reason: str,
    severity: str | None,
    form: str,
) -> int:
    """Decide about findings, all or none: stet decide NAME F3 F5 let-stand --reason "...".

    confirm says that it is fixed; reopen, that it is not, or should not have been let stand.

    Exit status, afterwards: 0 ship, 1 no-ship, 2 refused, 3 undecided, 4 Stet's own fault.
    """
    numbers, owner = [finding_number(each) for each in findings], boot()
    from reviewapp.queries.desk import desk
    from reviewapp.services import rulings
    from reviewapp.services.decisions import Target

    document = document_named(name, owner)
    targets = [Target(document, number) for number in numbers]
    rating = Severity(severity) if severity else None
    try:
        done = rulings.rule(targets, Ruling(decision), actor=owner, reason=reason, severity=rating)
    except NeedsReason as refusal:
        raise Refused(f"{refusal} Give it with --reason.") from None
    click.echo(f"{done.summary}." if done.numbers else "Nothing needed changing.", err=True)
    return show_standing(desk(document), form)


@click.command()
@click.argument("name")
@click.option("--override", metavar="REASON", default="", help="Why, if the verdict is not ship.")
@format_option
def sign(name: str, override: str, form: str) -> int:
    """Sign off the latest revision. An override does not change the verdict.

    Exit status: 0 ship, 1 no-ship, 2 refused (nothing is signed), 3 undecided, 4 Stet's own fault.
    """
    owner = boot()
    from reviewapp.queries.desk import desk
    from reviewapp.services import sign_offs

    document = document_named(name, owner)
    try:
        sign_offs.sign(document, actor=owner, override=override)
    except NeedsReason as refusal:
        raise Refused(f"{refusal} Give it with --override REASON.") from None
    return show_standing(desk(document), form)
