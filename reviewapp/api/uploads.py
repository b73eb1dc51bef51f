"""Taking in a file, and making a thing once however often it is asked for."""

from collections.abc import Callable

from ninja import UploadedFile
from ninja.errors import ValidationError
from pydantic import BaseModel

from reviewapp.api.routing import Request, too_large
from reviewapp.core import limits
from reviewapp.core.hashing import sha256
from reviewapp.services import receipts
from reviewapp.services.revisions import Incoming


def content_of(request: Request, file: UploadedFile, form: BaseModel) -> bytes:
    """Django keeps a large upload on disk, so one past the limit never reaches memory."""
    # Ninja drops a form's unknown fields, and a misspelt guard must not be taken for none.
    if unknown := request.POST.keys() - type(form).model_fields.keys():
        raise ValidationError([{"loc": ("form", each), "msg": "Unknown field"} for each in unknown])
    if (file.size or 0) > limits.FILE_BYTES:
        raise too_large(limits.FILE_BYTES)
    content: bytes = file.read()
    return content


def once(
    request: Request,
    key: str | None,
    act: Callable[[], receipts.Made],
    given: BaseModel,
    incoming: Incoming | None = None,
) -> receipts.Made:
    """Requests are compared as parsed: a form's boundary differs each time that it is sent."""
    file = [incoming.filename, sha256(incoming.content)] if incoming else None
    asked = [request.path, given.model_dump(exclude_defaults=True), file]
    return receipts.once(key, asked, act, actor=request.auth)
