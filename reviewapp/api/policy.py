"""What a team holds all of its documents to."""

from ninja import Query
from pydantic import BaseModel, Field

from reviewapp.api.routing import ADMIN, VIEWER, Request, Routes
from reviewapp.api.shapes import Given, Json, Paging, fields_of, page_of
from reviewapp.core.vocabulary import Severity
from reviewapp.models import Team
from reviewapp.services import policy

routes = Routes(tags=["Team"])


class Policy(Given):
    """In a request, a setting that is null or left out stays as it is."""

    default_bar: Severity | None = None
    default_budget: int | None = None
    spending_cap: str | None = Field(
        default=None, description="US dollars a document. Empty is none."
    )
    house_rules: str | None = Field(default=None, description="One on each line.")
    four_eyes: bool | None = None
    paste_sees_confidential: bool | None = None
    cleared: list[str] | None = Field(
        default=None, description="Reviewers that see confidential text."
    )


class Preset(BaseModel):
    name: str
    bar: Severity
    brief: str
    scope: str


@routes.get("/policy", auth=VIEWER, response=Policy)
def get_policy(request: Request) -> Json:
    team = Team.objects.get(pk=request.auth.team_id)
    plain = "default_bar default_budget house_rules four_eyes paste_sees_confidential"
    return fields_of(team, plain) | {
        "spending_cap": "" if team.spending_cap is None else str(team.spending_cap),
        "cleared": [each.name for each in team.reviewers.filter(sees_confidential=True)],
    }


@routes.patch("/policy", auth=ADMIN, response=Policy)
def change_policy(request: Request, body: Policy) -> Json:
    policy.change(policy.Policy(**dict(body)), actor=request.auth)
    return get_policy(request)


@routes.get("/presets", auth=VIEWER, response=page_of(Preset))
def list_presets(request: Request, paging: Query[Paging]) -> Json:
    """Saved bars and briefs. To use one, send its values as a document's settings."""
    return paging.of(
        request.auth.team.presets.all(), lambda row: fields_of(row, "name bar brief scope")
    )
