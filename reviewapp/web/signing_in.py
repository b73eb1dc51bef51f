"""Signing in by the link that Stet prints."""

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from reviewapp.services import access
from reviewapp.web import forms


@login_not_required
@require_safe
def sign_in(request: HttpRequest) -> HttpResponse:
    if forms.is_htmx(request):
        text = "You are signed out. Open your sign-in link in another tab, then try again here."
        return forms.beside_form(request, forms.Message(text, status=403))
    if request.user.is_authenticated:
        return redirect("home")
    return render(request, "errors/sign_in.html", {"days": access.LINK_DAYS})


@login_not_required
@require_safe
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    user = access.user_for_token(token)
    if user is None:
        context = {"days": access.LINK_DAYS, "expired": True}
        return render(request, "errors/sign_in.html", context, status=403)
    auth.login(request, user)
    return redirect("home")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("sign-in")


urlpatterns = [
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-in/<str:token>/", follow_link, name="sign-in-link"),
    path("sign-out/", sign_out, name="sign-out"),
]
