"""Version 1 of the API. Within a version, things are added and never changed or dropped."""

from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.urls import URLPattern, path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError

from reviewapp.api import (
    decisions,
    documents,
    errands,
    errors,
    findings,
    fixes,
    passes,
    policy,
    reference,
    register,
    revisions,
    shipping,
    team,
)
from reviewapp.api.routing import StorableParser

_View = Callable[..., HttpResponse]

api = NinjaAPI(title="Stet", version="1", openapi_url=None, docs_url=None, parser=StorableParser())
_REVIEWING = (documents, revisions, passes, findings, decisions, errands, fixes)
for _subject in (*_REVIEWING, shipping, register, team, policy):
    api.add_router("", _subject.routes)
# Each of ninja's own handlers is replaced, so that no error has another shape.
for _kind in (Exception, Http404, HttpError, ValidationError, AuthenticationError):
    api.add_exception_handler(_kind, errors.handle)


def schema() -> dict[str, Any]:
    made = dict(api.get_openapi_schema(path_prefix="/api/v1/"))
    error = errors.Error.model_json_schema(ref_template="#/components/schemas/{model}")
    made["components"]["schemas"] |= error.pop("$defs") | {"Error": error}
    for shape in made["components"]["schemas"].values():
        if "enum" in shape:
            shape.pop("description", None)  # A docstring, written for Stet's own developers.
    return made


@require_safe
def openapi(request: HttpRequest) -> HttpResponse:
    return JsonResponse(schema())


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/reference.html", reference.laid_out(schema()))


def _nowhere(request: HttpRequest) -> HttpResponse:
    return errors.answer(errors.Code.NOT_FOUND)


def _without_cookies(view: _View) -> _View:
    """Only a token says who is asking. A browser never adds one itself, so there is no CSRF."""

    @csrf_exempt
    @login_not_required
    def respond(request: HttpRequest, **arguments: object) -> HttpResponse:
        response = view(request, **arguments)
        if response.status_code != 405:
            return response
        refusal = errors.answer(errors.Code.METHOD_NOT_ALLOWED)
        refusal["Allow"] = response["Allow"]
        return refusal

    return respond


_operations = [
    each for each in api.urls[0] if isinstance(each, URLPattern) and each.name != "api-root"
]
urlpatterns: list[URLPattern] = [
    path("openapi.json", _without_cookies(openapi), name="api-schema"),
    path("docs", _without_cookies(docs), name="api-docs"),
    *(path(str(each.pattern), _without_cookies(each.callback)) for each in _operations),
    re_path("", _without_cookies(_nowhere)),
]
