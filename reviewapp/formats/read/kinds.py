from enum import Enum, auto


class Kind(Enum):
    """What a file turned out to be, whether or not Stet reads it."""

    TEXT = auto()
    DOCX = auto()
    PDF = auto()
    ODT = auto()
    RTF = auto()
    HTML = auto()
    FLAT_XML = auto()
    LEGACY_WORD = auto()
    LOCKED = auto()
    SPREADSHEET = auto()
    SLIDES = auto()
    PAGES = auto()
    PICTURE = auto()
    ARCHIVE = auto()
    BINARY = auto()
