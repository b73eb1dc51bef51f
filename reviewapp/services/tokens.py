"""Named tokens, with which a program acts as a member."""

import secrets
from datetime import timedelta

from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.utils import timezone

from reviewapp.core.errors import Forbidden, Refused
from reviewapp.core.hashing import sha256
from reviewapp.core.storable import storable
from reviewapp.core.wording import spaced
from reviewapp.models import Action, Member, Role, Token
from reviewapp.services import audit
from reviewapp.services.changing import typed

# So that a person or a secret scanner can tell what has leaked.
_PREFIX = "stet_"
# Noting every use would make each poll a write, which waits for SQLite's one writer.
_USE_NOTED_EVERY = timedelta(minutes=1)


def make(name: str, *, actor: Member) -> str:
    """The secret, which can't be had again. It has 256 random bits, so a fast hash is enough."""
    name = spaced(typed(name, "token's name", 100))
    if not name:
        raise Refused("Name the token after what will use it, such as “Docs pipeline”.")
    secret = _PREFIX + secrets.token_urlsafe(32)
    with transaction.atomic():
        try:
            token = actor.tokens.create(name=name, secret_hash=sha256(secret))
        except IntegrityError:
            raise Refused(
                f"You already have a token called “{name}”. Revoke it, or choose another name."
            ) from None
        audit.record(Action.TOKEN_MADE, f"Made the token “{name}”", actor=actor, token=token.pk)
    return secret


def managed_by(actor: Member) -> QuerySet[Token]:
    """A member's own, and for an admin the whole team's."""
    team = Token.objects.filter(member__team=actor.team_id).select_related("member__user")
    return team if actor.may(Role.ADMIN) else team.filter(member=actor)


@transaction.atomic
def revoke(token: Token, *, actor: Member) -> None:
    if not managed_by(actor).filter(pk=token.pk).exists():
        raise Forbidden("Only its owner or an admin can revoke a token.")
    if Token.objects.filter(pk=token.pk, revoked=None).update(revoked=timezone.now()):
        summary = f"Revoked the token “{token.name}” of {token.member}"
        audit.record(Action.TOKEN_REVOKED, summary, actor=actor, token=token.pk)


def member_for(secret: str) -> Member | None:
    """Whom a secret acts as, with the role that they have now. Notes the use."""
    live = Token.objects.filter(revoked=None, member__is_active=True, member__user__is_active=True)
    found = live.filter(secret_hash=sha256(storable(secret)))
    token = found.select_related("member__user", "member__team").first()
    if token is None:
        return None
    now = timezone.now()
    if token.last_used is None or now - token.last_used >= _USE_NOTED_EVERY:
        Token.objects.filter(pk=token.pk).update(last_used=now)
    return token.member
