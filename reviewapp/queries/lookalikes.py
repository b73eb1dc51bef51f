"""The document that an upload seems to be a revision of."""

from django.db.models import OuterRef, Subquery

from reviewapp.core import resemblance
from reviewapp.models import Document, Revision, Team

# People revise what they worked on lately, and a large team's upload must not wait for the rest.
_LATEST_TRIED = 300


def lookalike(team: Team, text: str) -> Document | None:
    wanted = resemblance.sketch(text)
    latest = Revision.objects.filter(document=OuterRef("pk")).order_by("-number")
    documents = team.documents.filter(withdrawn=None).order_by("-changed")
    rows = documents.annotate(sketch=Subquery(latest.values("sketch")[:1]))[:_LATEST_TRIED]
    versions = (each for each in rows if resemblance.is_version(each.sketch, wanted))
    return max(versions, key=lambda each: resemblance.shared(each.sketch, wanted), default=None)
