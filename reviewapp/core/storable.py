import re

# PostgreSQL refuses NUL, and UTF-8 has no form for half of a surrogate pair.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """The text with each character no database can hold replaced, one for one, by U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)
