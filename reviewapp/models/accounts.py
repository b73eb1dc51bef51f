from django.db import models

from reviewapp.models.teams import Member, Role, Team


class Invitation(models.Model):
    team = models.ForeignKey(Team, models.PROTECT, related_name="invitations")
    email = models.EmailField()
    role = models.CharField(max_length=16, choices=Role)
    token_hash = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(Member, models.PROTECT, related_name="+")
    expires = models.DateTimeField()
    closed = models.DateTimeField(null=True)  # When it was used or revoked.

    class Meta:
        ordering = ["id"]


class Attempt(models.Model):
    """A recent try at a password. In the database, so that every process counts it."""

    key = models.CharField(max_length=64, db_index=True)
    created = models.DateTimeField(auto_now_add=True, db_index=True)
