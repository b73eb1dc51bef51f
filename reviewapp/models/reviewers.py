from django.db import models

from reviewapp.models.teams import Team


class Reviewer(models.Model):
    """A model that a team has set up."""

    team = models.ForeignKey(Team, models.PROTECT, related_name="reviewers")
    name = models.CharField(max_length=200)
    model = models.CharField(max_length=200)
    api_base = models.CharField(max_length=500, blank=True)
    encrypted_key = models.TextField(blank=True)
    context_tokens = models.PositiveIntegerField(null=True)
    is_default = models.BooleanField(default=False)
    sees_confidential = models.BooleanField(default=False)

    class Meta:
        ordering = ["-is_default", "name"]
        constraints = [models.UniqueConstraint(fields=["team", "name"], name="reviewer_name")]
