"""Decodes a large form piece by piece.

Python 3.11 takes some seventy times a form's size to decode it, if the text is not in Latin
letters. A pasted book would use a gigabyte before any limit could be checked.
"""

import re
from urllib.parse import unquote_to_bytes

from django.conf import settings
from django.core.exceptions import TooManyFieldsSent
from django.http import HttpRequest, HttpResponse, QueryDict
from django.utils.datastructures import MultiValueDict

from reviewapp.core import limits
from reviewapp.web.middleware import Handler

# Bytes. Up to this, Django's own decoding costs little.
_SMALL = limits.MEGABYTE // 4
# Each ends just before an escape or well after one, so that none is cut in two.
_PIECE = re.compile(rb".{1,65536}[^%]{0,2}", re.DOTALL)


def large_forms(get_response: Handler) -> Handler:
    def respond(request: HttpRequest) -> HttpResponse:
        length = request.headers.get("Content-Length", "")
        is_large = length.isdecimal() and _SMALL < int(length) <= limits.TYPED_BYTES
        is_form = request.content_type == "application/x-www-form-urlencoded"
        if request.method == "POST" and is_form and is_large:
            # With no `_files`, asking for FILES would decode the form again.
            vars(request).update(_post=_fields(request.body), _files=MultiValueDict())
        return get_response(request)

    return respond


def _fields(body: bytes) -> QueryDict:
    if body.count(b"&") >= settings.DATA_UPLOAD_MAX_NUMBER_FIELDS:
        raise TooManyFieldsSent("The form has too many fields.")
    fields = QueryDict(mutable=True)
    for pair in filter(None, body.split(b"&")):
        name, _, value = pair.partition(b"=")
        fields.appendlist(_decoded(name), _decoded(value))
    return fields


def _decoded(value: bytes) -> str:
    pieces = _PIECE.findall(value.replace(b"+", b" "))
    return b"".join(map(unquote_to_bytes, pieces)).decode("utf-8", "replace")
