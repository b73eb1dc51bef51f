"""The one prompt that holds bare doubt. It measures a reviewer, and its answers go nowhere else."""

from collections.abc import Mapping

from reviewapp.core.claims import Claim
from reviewapp.llm import schemas
from reviewapp.llm.bearing_text import Material
from reviewapp.llm.composing import claim_lines, fence, fill, join
from reviewapp.llm.values import Prompt


def doubt(claims: Mapping[str, Claim], material: Material) -> Prompt:
    lines = {
        key: claim_lines(material.cut_claim(claim, 0.3 / len(claims)))
        for key, claim in claims.items()
    }
    reported = [f"## You reported, as {key}\n\n{fence('problem', lines[key])}" for key in lines]
    close = fill("doubt_close", keys=", ".join(claims))
    schema = schemas.Answers.model_json_schema()
    return material.fitted(
        lambda shown: Prompt(fill("doubt"), join(shown, *reported, close), schema),
        join(*lines.values()),
    )
