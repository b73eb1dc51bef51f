from django.http import HttpResponse
from django.utils.http import content_disposition_header


def attachment(content: bytes, content_type: str, filename: str) -> HttpResponse:
    disposition = content_disposition_header(True, " ".join(filename.split())) or "attachment"
    return HttpResponse(content, content_type, headers={"Content-Disposition": disposition})
