from django.db import models

from reviewapp.models.findings import Finding
from reviewapp.models.teams import Member


class Comment(models.Model):
    """What a person says about a finding. It changes no status, and no model sees it."""

    finding = models.ForeignKey(Finding, models.PROTECT, related_name="comments")
    # Whoever brought it in. For a reply typed in Word, `author` is the name that Word recorded.
    added_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    author = models.CharField(max_length=150)
    text = models.TextField()
    from_word = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]
