"""Web pages, and the HTML that word processors save and copy. Nothing is run or fetched."""

from reviewapp.formats.read import markdown, text
from reviewapp.formats.read.html.body import Body
from reviewapp.formats.read.html.parsing import declared_encoding, parse
from reviewapp.formats.read.reading import Reading


def read(data: bytes) -> Reading:
    source = text.read(data, declared_encoding(data))
    body = Body(parse(source.text))
    written = markdown.write(body.blocks())
    return Reading(written.text, "html", source.notes + body.omitted.told())
