"""Rich Text files, as they read with every tracked change accepted."""

from reviewapp.formats.read import markdown
from reviewapp.formats.read.reading import Reading
from reviewapp.formats.read.rtf.document import Document
from reviewapp.formats.read.rtf.groups import parse


def read(data: bytes) -> Reading:
    document = Document(parse(data))
    return Reading(markdown.write(document.blocks()).text, "rtf", document.omitted.told())
