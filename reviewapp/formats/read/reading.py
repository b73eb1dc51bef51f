from dataclasses import dataclass

# Stored with each revision. Raise it whenever the same bytes would read as different text.
READER_VERSION = 2


@dataclass(frozen=True)
class Reading:
    """A file as Stet reads it."""

    text: str
    """Markdown with "\\n" line ends."""
    format: str
    """One of "markdown", "text", "docx", "pdf", "odt", "rtf" and "html"."""
    notes: tuple[str, ...] = ()
    """What was left unread or deserves a warning, in a writer's words."""
    page_starts: tuple[int, ...] = ()
    """For a PDF, the offset in `text` at which each page starts. Never decreasing."""
