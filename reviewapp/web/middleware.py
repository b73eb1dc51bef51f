"""What happens around every view."""

from collections.abc import Callable

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.deprecation import MiddlewareMixin

from reviewapp.services.reviewers import NotCleared
from reviewapp.web import forms

# Pages show text from strangers and from models. Should any of it ever get through as markup, it
# can run nothing and fetch nothing.
POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        # Going back must not show a verdict that no longer holds.
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return respond


class WithheldPrompts(MiddlewareMixin):
    """A page that would show a confidential document's prompt leads to the choice of reviewer."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not (isinstance(error, NotCleared) and request.resolver_match):
            return None
        messages.error(request, str(error))
        return forms.go_to(request, reverse("review", args=[request.resolver_match.kwargs["pk"]]))
