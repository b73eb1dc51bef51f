"""Holds pages and the API to `services.rates`."""

from django.http import HttpRequest, HttpResponse

from reviewapp.services import rates
from reviewapp.web.middleware import Handler


def rate_limits(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        with rates.limited() as waits:
            response = get_response(request)
        # The view has shown the refusal in its own way, beside what the person typed.
        if waits:
            response.status_code = 429
            response["Retry-After"] = max(waits)
        return response

    return respond
