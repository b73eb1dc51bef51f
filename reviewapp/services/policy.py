"""What a team holds all of its documents to."""

from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from typing import cast

from django.db import transaction
from django.db.models import Q

from reviewapp.core.errors import Refused
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Action, Document, Member, Role, Team
from reviewapp.services import access, audit, documents
from reviewapp.services.changing import typed

# Every full look answers each rule with a quote, so more would crowd out its findings.
MOST_RULES, _LONGEST_RULE = 40, 500
_CALLED = {
    "name": "the team's name",
    "default_bar": "the default bar",
    "default_budget": "the default budget",
    "spending_cap": "the spending cap",
    "house_rules": "the house rules",
    "four_eyes": "four eyes",
    "paste_sees_confidential": "pasting of confidential documents",
    "cleared": "which models may see confidential documents",
}


@dataclass(frozen=True)
class Policy:
    """None leaves a setting as it is."""

    name: str | None = None
    default_bar: Severity | None = None
    default_budget: int | None = None
    spending_cap: str | None = None  # US dollars, as typed. Empty is no cap.
    house_rules: str | None = None
    four_eyes: bool | None = None
    paste_sees_confidential: bool | None = None
    cleared: Collection[str] | None = None  # The reviewers that may see confidential documents.


@transaction.atomic
def change(policy: Policy, *, actor: Member) -> None:
    access.require(actor, Role.ADMIN)
    values = _checked(policy)
    # Documents are locked before their team, as every writer does it.
    over = _over_a_new_cap(cast(Decimal | None, values.get("spending_cap")), actor)
    team = Team.objects.select_for_update(no_key=True).get(pk=actor.team_id)
    changes = {
        name: [documents.for_json(getattr(team, name)), documents.for_json(value)]
        for name, value in values.items()
        if getattr(team, name) != value
    }
    Team.objects.filter(pk=team.pk).update(**values)
    if policy.cleared is not None:
        changes |= _clear(team, policy.cleared)
    if changes:
        said = ", ".join(_described(name, after) for name, (_, after) in changes.items())
        audit.record(Action.POLICY_CHANGED, f"Changed {said}", actor=actor, changes=changes)
    for document in over:
        documents.change(
            document, documents.Settings(spending_cap=policy.spending_cap), actor=actor
        )


@transaction.atomic
def save_preset(name: str, bar: Severity, brief: str, scope: str, *, actor: Member) -> None:
    """One of the same name is replaced."""
    access.require(actor, Role.ADMIN)
    if not (name := typed(name, "name", 100)):
        raise Refused("Give it a name, such as “Press release”.")
    terms = documents.checked(documents.Settings(bar=bar, brief=brief, scope=scope))
    summary = f"Saved the bar and brief “{name}”"
    audit.record(Action.POLICY_CHANGED, summary, actor=actor, terms=terms)
    actor.team.presets.update_or_create(name=name, defaults=terms)


@transaction.atomic
def remove_preset(name: str, *, actor: Member) -> None:
    access.require(actor, Role.ADMIN)
    name = typed(name, "name", 100)
    if actor.team.presets.filter(name=name).delete()[0]:
        audit.record(Action.POLICY_CHANGED, f"Removed the bar and brief “{name}”", actor=actor)


def _checked(policy: Policy) -> dict[str, object]:
    values = {name: value for name, value in vars(policy).items() if value is not None}
    values.pop("cleared", None)
    given = documents.Settings(budget=policy.default_budget, spending_cap=policy.spending_cap)
    values |= documents.checked(given)
    values.pop("budget", None)
    if policy.name is not None:
        values["name"] = typed(policy.name, "team's name", 150)
        if not values["name"]:
            raise Refused("Give the team a name.")
    if policy.house_rules is not None:
        lines = (
            typed(each, "house rule", _LONGEST_RULE) for each in policy.house_rules.splitlines()
        )
        rules = dict.fromkeys(filter(None, (each.removeprefix("- ") for each in lines)))
        if len(rules) > MOST_RULES:
            raise Refused(f"A team can have {MOST_RULES} house rules. Keep those that matter most.")
        values["house_rules"] = "\n".join(rules)
    return values


def _over_a_new_cap(cap: Decimal | None, actor: Member) -> list[Document]:
    """While the cap stays the same, what an admin has allowed one document stays too."""
    if cap is None or Team.objects.filter(pk=actor.team_id, spending_cap=cap).exists():
        return []
    over = actor.team.documents.filter(Q(spending_cap=None) | Q(spending_cap__gt=cap))
    return list(over.filter(withdrawn=None).select_for_update(no_key=True).order_by("pk"))


def _clear(team: Team, names: Collection[str]) -> dict[str, list[object]]:
    before = sorted(each.name for each in team.reviewers.filter(sees_confidential=True))
    after = sorted(each.name for each in team.reviewers.all() if each.name in names)
    team.reviewers.update(sees_confidential=False)
    team.reviewers.filter(name__in=after).update(sees_confidential=True)
    return {"cleared": [before, after]} if before != after else {}


def _described(name: str, after: object) -> str:
    if isinstance(after, bool):
        return f"{_CALLED[name]} to {'on' if after else 'off'}"
    is_short = name in ("default_bar", "default_budget", "spending_cap")
    return f"{_CALLED[name]} to {after or 'none'}" if is_short else _CALLED[name]
