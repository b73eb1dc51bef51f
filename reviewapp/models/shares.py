from django.db import models
from django.utils import timezone

from reviewapp.models.documents import SignOff
from reviewapp.models.teams import Member


class Share(models.Model):
    """A read-only link to one sign-off's frozen report."""

    sign_off = models.ForeignKey(SignOff, models.PROTECT, related_name="shares")
    token_hash = models.CharField(max_length=64, unique=True)
    label = models.CharField(max_length=100, blank=True)  # Whom it is for. Only the team sees it.
    made_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    expires = models.DateTimeField()
    revoked = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    @property
    def has_expired(self) -> bool:
        return self.expires <= timezone.now()
