"""Making a document, and changing what it is held to."""

from dataclasses import dataclass, fields

from django.db import IntegrityError, transaction

from reviewapp.core.budget import MOST_LOOKS, looks_used
from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Action, Document, Grant, Member, Role
from reviewapp.queries.passes import passes_of, records
from reviewapp.services import access, audit, revisions
from reviewapp.services.changing import changing, typed
from reviewapp.services.revisions import Incoming

# Characters. The brief and the scope go into every prompt, so they must leave room for the text.
_LONGEST = {"name": 600, "brief": 20_000, "scope": 5_000, "drafted_by": 200}


class NameTaken(Refused):
    def __init__(self, name: str) -> None:
        super().__init__(
            f"There is already a document called “{name}”. Add this file to it as a revision, "
            "or choose another name."
        )


@dataclass(frozen=True)
class Settings:
    """None leaves a setting as it is."""

    name: str | None = None
    bar: Severity | None = None
    scope: str | None = None
    brief: str | None = None
    budget: int | None = None
    drafted_by: str | None = None


def create(
    incoming: Incoming, settings: Settings, *, actor: Member, is_sample: bool = False
) -> Document:
    access.require(actor, Role.EDITOR)
    values = _checked(settings)
    values.setdefault("name", incoming.suggested_name)
    with transaction.atomic():
        document = Document(team=actor.team, is_sample=is_sample, **values)
        _save(document)
        detail = {name: getattr(document, name) for name in ("name", "bar", "brief", "budget")}
        summary = f"Created the document, with the bar at {document.bar}"
        audit.record(Action.DOCUMENT_CREATED, summary, actor=actor, document=document, **detail)
        revisions.add(document, incoming, actor=actor)
    document.refresh_from_db()
    return document


def change(document: Document, settings: Settings, *, actor: Member) -> None:
    values = _checked(settings)
    with changing(document, actor) as locked:
        changes = {
            name: [getattr(locked, name), value]
            for name, value in values.items()
            if getattr(locked, name) != value
        }
        if not changes:
            return
        for name, (_, value) in changes.items():
            setattr(locked, name, value)
        _save(locked)
        summary = "Changed " + ", ".join(_described(name, *pair) for name, pair in changes.items())
        audit.record(
            Action.DOCUMENT_CHANGED, summary, actor=actor, document=locked, changes=changes
        )
        if "brief" in changes:
            grant_look(locked, "The brief changed.", actor=actor)


def grant_look(locked: Document, cause: str, *, actor: Member) -> None:
    """One look takes in all the signal that came since the last, so grants don't pile up."""
    used = looks_used(records(passes_of(locked)))
    if used and not locked.grants.filter(looks_used=used).exists():
        grant = Grant.objects.create(document=locked, cause=cause, looks_used=used)
        summary = f"One more full look was granted. {cause}"
        audit.record(Action.LOOK_GRANTED, summary, actor=actor, document=locked, covers=[grant])


def _checked(settings: Settings) -> dict[str, object]:
    values: dict[str, object] = {}
    for field in fields(settings):
        value = getattr(settings, field.name)
        if value is not None and field.name in _LONGEST:
            value = typed(value, field.name.replace("_", " "), _LONGEST[field.name])
        if value is not None:
            values[field.name] = value
    if values.get("name") == "":
        raise Refused("Give the document a name.")
    if settings.budget is not None and not 1 <= settings.budget <= MOST_LOOKS:
        raise Refused(f"The budget is a number of full looks from 1 to {MOST_LOOKS}.")
    return values


def _save(document: Document) -> None:
    try:
        with transaction.atomic():
            document.save()
    except IntegrityError:
        raise NameTaken(document.name) from None


def _described(name: str, before: object, after: object) -> str:
    if name in ("bar", "budget"):
        return f"the {name} from {before} to {after}"
    return "who drafted it" if name == "drafted_by" else f"the {name}"
