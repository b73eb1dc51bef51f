"""Word files, as they read with every tracked change accepted."""

from reviewapp.formats.read import markdown, refusals
from reviewapp.formats.read.docx.body import Body
from reviewapp.formats.read.docx.package import Package
from reviewapp.formats.read.reading import Reading


def read(data: bytes) -> Reading:
    package = Package(data)
    body = Body(package)
    try:
        text = markdown.write(body.blocks()).text
    except RecursionError as error:
        # Word nests a few levels at most, so notes within notes without end are not its work.
        raise refusals.damaged() from error
    return Reading(text, "docx", body.omissions.notes(package))
