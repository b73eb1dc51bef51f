"""Reads what was pasted from a word processor, for `clipboard.js`. Nothing is stored."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.urls import path
from django.views.decorators.http import require_POST

from reviewapp.core.errors import Refused
from reviewapp.formats.read import read_clipboard
from reviewapp.formats.read.clipboard import html_says_more
from reviewapp.web import lookup


@require_POST
def read_pasted(request: HttpRequest) -> HttpResponse:
    """With no `text` in the answer, the plain text stays in the box."""
    lookup.member(request)
    html, plain = request.POST.get("html", ""), request.POST.get("plain", "")
    if not html_says_more(html, plain):
        return JsonResponse({})
    try:
        reading = read_clipboard(html)
    except Refused:
        return JsonResponse({})
    return JsonResponse({"text": reading.text, "notes": reading.notes})


urlpatterns = [path("clipboard/", read_pasted, name="read-clipboard")]
