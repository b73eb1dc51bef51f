"""The ways in: a password, an invitation, a reset link, and the link that Stet prints."""

from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewapp.core.errors import Refused
from reviewapp.models import User
from reviewapp.services import access, accounts, members
from reviewapp.web import forms

# Where the session keeps the invitation that was opened, while its holder is at the provider.
OPENED_INVITATION = "invitation"
_page_and_form = require_http_methods(["GET", "HEAD", "POST"])


def site(request: HttpRequest) -> str:
    return str(settings.STET_URL or request.build_absolute_uri("/").rstrip("/"))


def enter(request: HttpRequest, user: User, then: str = "") -> HttpResponse:
    auth.login(request, user)
    is_ours = then.startswith("/") and url_has_allowed_host_and_scheme(then, allowed_hosts=None)
    return forms.go_to(request, then if is_ours else reverse("home"))


def turned_away(request: HttpRequest, why: str) -> HttpResponse:
    return render(request, "errors/sign_in.html", {**_ways_in(request), "why": why}, status=403)


@login_not_required
@_page_and_form
def sign_in(request: HttpRequest) -> HttpResponse:
    if forms.is_htmx(request):
        text = "You are signed out. Sign in again in another tab, then try again here."
        return forms.beside_form(request, forms.Message(text, status=403))
    if request.method != "POST":
        if request.user.is_authenticated:
            return redirect("home")
        return render(request, "errors/sign_in.html", _ways_in(request))
    posted = request.POST
    try:
        user = accounts.user_for_password(posted.get("email", ""), posted.get("password", ""))
    except Refused as refusal:
        return turned_away(request, str(refusal))
    return enter(request, user, posted.get("next", ""))


@login_not_required
@require_safe
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    if user := access.user_for_token(token):
        return enter(request, user)
    why = f"That link is incomplete, was stopped, or is more than {access.LINK_DAYS} days old."
    return turned_away(request, why)


@login_not_required
@_page_and_form
def accept_invitation(request: HttpRequest, token: str) -> HttpResponse:
    try:
        invitation = members.invitation_for(token)
    except Refused as refusal:
        return turned_away(request, str(refusal))
    context = {
        "invitation": invitation,
        "action": request.path,
        "provider": settings.STET_OIDC_NAME,
    }
    if request.method != "POST":
        if settings.STET_OIDC_NAME:
            request.session[OPENED_INVITATION] = invitation.pk
        return render(request, "accounts/join.html", context)
    name, password = request.POST.get("name", ""), request.POST.get("password", "")
    try:
        member = members.join(invitation, name, password)
    except Refused as refusal:
        return forms.refused(request, refusal, "accounts/join_form.html", context)
    return enter(request, member.user)


@login_not_required
@_page_and_form
def forgot_password(request: HttpRequest) -> HttpResponse:
    if request.method != "POST" or not settings.STET_MAIL_URL:
        return render(request, "accounts/forgot.html", {"has_mail": bool(settings.STET_MAIL_URL)})
    try:
        accounts.mail_reset_link(request.POST.get("email", ""), site(request))
    except Refused as refusal:
        return forms.refused(request, refusal, "accounts/forgot_form.html", {})
    text = "If that address has an account, a link is on its way. If none comes, ask an admin."
    messages.info(request, text)
    return forms.go_to(request, reverse("sign-in"))


@login_not_required
@_page_and_form
def reset_password(request: HttpRequest, token: str) -> HttpResponse:
    try:
        context = {"email": accounts.member_to_reset(token).user.email, "action": request.path}
    except Refused as refusal:
        return turned_away(request, str(refusal))
    if request.method != "POST":
        return render(request, "accounts/reset.html", context)
    try:
        user = accounts.reset_password(token, request.POST.get("password", ""))
    except Refused as refusal:
        return forms.refused(request, refusal, "accounts/reset_form.html", context)
    return enter(request, user)


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


def _ways_in(request: HttpRequest) -> dict[str, Any]:
    return {
        "days": access.LINK_DAYS,
        # A writer on their own has no account, and is shown no form.
        "has_accounts": User.objects.exclude(email="").exists(),
        "provider": settings.STET_OIDC_NAME,
        "next": request.POST.get("next") or request.GET.get("next", ""),
    }


urlpatterns = [
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-in/<str:token>/", follow_link, name="sign-in-link"),
    path("sign-out/", sign_out, name="sign-out"),
    path("join/<slug:token>/", accept_invitation, name="invitation"),
    path("password/", forgot_password, name="forgot-password"),
    path("password/<slug:token>/", reset_password, name="reset-password"),
]
