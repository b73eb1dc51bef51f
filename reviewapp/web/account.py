"""A member's own name and password."""

from typing import Any

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path, reverse
from django.views.decorators.http import require_http_methods, require_POST

from reviewapp.core.errors import Refused
from reviewapp.models import Member
from reviewapp.services import accounts
from reviewapp.web import forms, lookup


@require_http_methods(["GET", "HEAD", "POST"])
def edit(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    context = _context(actor)
    if request.method != "POST":
        return render(request, "accounts/account.html", context)
    try:
        accounts.rename(request.POST.get("name", ""), actor=actor)
    except Refused as refusal:
        return forms.refused(request, refusal, "accounts/name_form.html", context)
    return _done(request, actor, "Your name is saved.")


@require_POST
def change_password(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    context = _context(actor)
    new, current, email = (request.POST.get(n, "") for n in ("password", "current", "email"))
    try:
        accounts.change_password(new, actor=actor, current=current, email=email)
    except Refused as refusal:
        return forms.refused(request, refusal, "accounts/password_form.html", context)
    return _done(request, actor, "Your password is saved, and you are signed out everywhere else.")


@require_POST
def stop_links(request: HttpRequest) -> HttpResponse:
    actor = lookup.member(request)
    accounts.stop_links(actor=actor)
    return _done(request, actor, "You are signed out everywhere else.")


def _context(actor: Member) -> dict[str, Any]:
    account = {"email": actor.user.email, "has_password": actor.user.has_usable_password()}
    return {"member": actor, "values": {"name": actor.user.name}, **account}


def _done(request: HttpRequest, actor: Member, text: str) -> HttpResponse:
    update_session_auth_hash(request, actor.user)
    messages.success(request, text)
    return forms.go_to(request, reverse("account"))


urlpatterns = [
    path("account/", edit, name="account"),
    path("account/password/", change_password, name="change-password"),
    path("account/stop-links/", stop_links, name="stop-links"),
]
