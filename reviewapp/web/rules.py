"""The team's standing instructions, to copy or download."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from reviewapp.services import rules
from reviewapp.web import lookup
from reviewapp.web.downloads import attachment


@require_safe
def instructions(request: HttpRequest) -> HttpResponse:
    team = lookup.member(request).team
    if "download" in request.GET:
        content = rules.section(team).encode()
        return attachment(content, "text/markdown; charset=utf-8", "review-rules.md")
    context = {"text": rules.text(team), "warning": rules.length_warning(team)}
    return render(request, "rules/rules.html", context)


urlpatterns = [path("instructions/", instructions, name="rules")]
