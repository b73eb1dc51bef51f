"""A file or pasted text, from a form that includes `documents/text_fields.html`."""

from django.http import HttpRequest

from reviewapp.core.errors import Refused
from reviewapp.formats.read import sizes
from reviewapp.services.revisions import Incoming


def incoming(request: HttpRequest) -> Incoming | None:
    upload, text = request.FILES.get("file"), request.POST.get("text", "")
    if upload and text.strip():
        raise Refused("There is both a file and pasted text. Remove one of them.")
    if upload:
        sizes.check_file(upload.size or 0)
        return Incoming.of_file(upload.read(), upload.name or "")
    return Incoming.of_text(text) if text.strip() else None


def kept(read: Incoming | None) -> dict[str, str]:
    """No page can fill in a file chooser, so a form that is shown again has the file's text."""
    return {"text": read.reading.text} if read else {}
