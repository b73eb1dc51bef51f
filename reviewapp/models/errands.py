from django.db import models

from reviewapp.core.cost import Cost
from reviewapp.models.documents import Document, Revision, UnderTerms
from reviewapp.models.findings import Finding
from reviewapp.models.jobs import Exchange, Job, total_cost
from reviewapp.models.teams import Member


class ErrandKind(models.TextChoices):
    """Each value names the module in `services.errands` that runs it."""

    FIXES = "fixes", "Suggested fixes"
    REFINE = "refine", "Refine"
    DEBATE = "debate", "Debate"
    CHALLENGE = "challenge", "Challenge"
    CONTROL = "control", "Control run"
    CALIBRATION = "calibration", "Test of the reviewer"
    PROBE = "probe", "The 11/10 probe"


class Errand(UnderTerms, Job):
    """Work for models that is not a pass. It gives no coverage and uses none of the budget."""

    document = models.ForeignKey(Document, models.PROTECT, related_name="errands")
    number = models.PositiveIntegerField()
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    finding = models.ForeignKey(Finding, models.PROTECT, null=True, related_name="errands")
    kind = models.CharField(max_length=16, choices=ErrandKind)
    requested_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    # Who plays each part: {role: {"kind", "name", "model", "api_base", "reviewer_id"}}.
    roles = models.JSONField()
    given = models.JSONField(default=dict)
    result = models.JSONField(default=dict)
    awaited = models.JSONField(default=dict)  # {"step", "prompt"}, while it waits for a paste.

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["document", "number"], name="errand_number")]

    @property
    def cost(self) -> Cost:
        return total_cost(self.calls.filter(is_pasted=False))


class ErrandCall(Exchange):
    errand = models.ForeignKey(Errand, models.PROTECT, related_name="calls")
    step = models.CharField(max_length=200)
    reviewer = models.CharField(max_length=200)
    is_pasted = models.BooleanField(default=False)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["errand", "step"], name="errand_step")]
