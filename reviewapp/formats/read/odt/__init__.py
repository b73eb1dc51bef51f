"""OpenDocument text, zipped or flat, as it reads with every tracked change accepted."""

from reviewapp.formats.read import markdown, refusals, safe_xml
from reviewapp.formats.read.archive import Archive
from reviewapp.formats.read.kinds import Kind
from reviewapp.formats.read.odt.body import Body
from reviewapp.formats.read.odt.styles import OFFICE, Styles
from reviewapp.formats.read.reading import Reading
from reviewapp.formats.read.safe_xml import Element

_MANIFEST = "META-INF/manifest.xml"


def read(data: bytes) -> Reading:
    parts = _parts(data)
    text = parts[-1].find(f"{OFFICE}body/{OFFICE}text")
    if text is None:
        raise refusals.damaged()
    body = Body(Styles(parts))
    return Reading(markdown.write(body.story(text)).text, "odt", body.omitted.told())


def _parts(data: bytes) -> list[Element]:
    """The content comes last, so that its styles overrule the shared ones."""
    if not data.startswith(b"PK"):
        return [safe_xml.parse(data)]
    archive = Archive(data)
    if _MANIFEST in archive and b":encryption-data" in archive.read(_MANIFEST):
        raise refusals.unsupported(Kind.LOCKED)
    names = ["styles.xml", "content.xml"] if "styles.xml" in archive else ["content.xml"]
    return [safe_xml.parse(archive.read(name)) for name in names]
