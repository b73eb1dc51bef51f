"""A person's own name, address and password."""

import logging

from django.conf import settings
from django.contrib.auth import hashers, password_validation
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.core.mail import send_mail
from django.core.validators import validate_email
from django.db import IntegrityError, transaction
from django.urls import reverse

from reviewapp.core.errors import Refused
from reviewapp.core.storable import storable
from reviewapp.core.wording import spaced
from reviewapp.models import Action, Member, Role, User
from reviewapp.services import access, audit, throttling
from reviewapp.services.changing import typed

log = logging.getLogger(__name__)

# Enough to outlast a slow inbox, too few to flood one.
_MOST_RESET_MAILS = 3


def checked_email(email: str) -> str:
    email = typed(email, "e-mail address", 254).lower()
    try:
        validate_email(email)
    except ValidationError:
        raise Refused("Enter a whole e-mail address, such as ana@example.org.") from None
    return email


def checked_name(name: str) -> str:
    if not (name := spaced(typed(name, "name", 150))):
        raise Refused("Enter your name. It appears beside what you decide and sign.")
    return name


def give_password(user: User, password: str) -> None:
    """Once the user is saved, this ends their other sessions and every link made for them."""
    try:
        password_validation.validate_password(password, user)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from None
    user.set_password(password)
    user.link_series += 1


def member_with(email: str) -> Member | None:
    members = Member.objects.select_related("user").filter(is_active=True, user__is_active=True)
    return members.exclude(user__email="").filter(user__email=_tidy(email)).first()


def user_for_password(email: str, password: str) -> User:
    throttling.count("password", _tidy(email))
    member = member_with(email)
    if member is None:
        hashers.make_password(password)  # An unknown address takes as long as a known one.
    elif member.user.check_password(password):
        throttling.forget("password", member.user.email)
        return member.user
    raise Refused("That e-mail address and password don't match. Check both, and try again.")


@transaction.atomic
def rename(name: str, *, actor: Member) -> None:
    access.require(actor, Role.VIEWER)
    before, actor.user.name = str(actor), checked_name(name)
    if actor.user.name != before:
        actor.user.save(update_fields=["name"])
        audit.record(Action.ACCOUNT_CHANGED, f"Changed their name from {before}", actor=actor)


def change_password(new: str, *, actor: Member, current: str = "", email: str = "") -> None:
    """`email` is for the owner, who starts without one. Everyone else's is the one invited."""
    access.require(actor, Role.VIEWER)
    user = actor.user
    if user.has_usable_password():
        throttling.count("password", user.email)
        if not user.check_password(current):
            raise Refused("That is not your present password. Try again.")
    user.email = user.email or checked_email(email)
    try:
        _save_password(actor, new, "Changed their password")
    except IntegrityError:
        raise Refused("Someone else signs in with that address. Choose another.") from None


@transaction.atomic
def stop_links(*, actor: Member) -> None:
    """End every sign-in link printed so far, and every session that began with one."""
    access.require(actor, Role.VIEWER)
    user = actor.user
    user.link_series += 1
    user.save(update_fields=["link_series"])
    audit.record(Action.ACCOUNT_CHANGED, "Stopped their links and other sessions", actor=actor)


def reset_path(user: User) -> str:
    token = f"{user.pk}-{default_token_generator.make_token(user)}"
    return reverse("reset-password", args=[token])


def member_to_reset(token: str) -> Member:
    pk, _, proof = token.partition("-")
    members = Member.objects.select_related("user").filter(is_active=True)
    member = members.filter(user=int(pk)).first() if pk.isdecimal() and len(pk) < 18 else None
    if member is None or not default_token_generator.check_token(member.user, proof):
        raise Refused("This link has been used, is incomplete or is too old. Ask for a new one.")
    return member


@transaction.atomic
def reset_password(token: str, password: str) -> User:
    # Checked again under the lock, so that the link works once.
    User.objects.select_for_update(no_key=True).get(pk=member_to_reset(token).user_id)
    member = member_to_reset(token)
    _save_password(member, password, "Set a new password from a reset link")
    return member.user


def mail_reset_link(email: str, site: str) -> None:
    """It answers alike for every address, so as not to say who has an account."""
    email = checked_email(email)
    throttling.count("reset", email, _MOST_RESET_MAILS)
    if (member := member_with(email)) is None:
        return
    text = (
        f"Open this link to choose a new password for Stet:\n\n{site}{reset_path(member.user)}\n\n"
        "It works once, for a day. If you did not ask for it, you need do nothing.\n"
    )
    try:
        send_mail("Your new password for Stet", text, settings.DEFAULT_FROM_EMAIL, [email])
    except OSError as error:
        log.error("A reset link could not be mailed. Check STET_MAIL_URL: %s", error)


@transaction.atomic
def _save_password(member: Member, password: str, summary: str) -> None:
    give_password(member.user, password)
    member.user.save(update_fields=["email", "password", "link_series"])
    throttling.forget("password", member.user.email)
    audit.record(Action.ACCOUNT_CHANGED, summary, actor=member)


def _tidy(email: str) -> str:
    return storable(email).strip().lower()
