from reviewapp.core import lazy

# PostgreSQL refuses NUL, and UTF-8 has no form for half of a surrogate pair.
_UNSTORABLE = lazy.pattern("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """The text with each character no database can hold replaced, one for one, by U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)
