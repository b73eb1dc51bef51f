from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    name = models.CharField(max_length=150, blank=True)

    def __str__(self) -> str:
        return self.name or self.username


class Team(models.Model):
    name = models.CharField(max_length=150)
    created = models.DateTimeField(auto_now_add=True)


class Role(models.TextChoices):
    """Each role may do everything that the ones before it may."""

    VIEWER = "viewer"
    EDITOR = "editor"
    APPROVER = "approver"
    ADMIN = "admin"


class Member(models.Model):
    user = models.ForeignKey(User, models.PROTECT, related_name="memberships")
    team = models.ForeignKey(Team, models.PROTECT, related_name="members")
    role = models.CharField(max_length=16, choices=Role)
    # The command line and the printed sign-in link act as this member.
    owns_installation = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "team"], name="one_membership_per_team"),
            models.UniqueConstraint(
                fields=["owns_installation"],
                condition=models.Q(owns_installation=True),
                name="one_owner",
            ),
        ]

    def __str__(self) -> str:
        return str(self.user)

    def may(self, role: Role) -> bool:
        return Role.values.index(self.role) >= Role.values.index(role)
