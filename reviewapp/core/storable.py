from reviewapp.core import lazy

# PostgreSQL refuses NUL, and UTF-8 has no form for half of a surrogate pair.
_UNSTORABLE = lazy.pattern("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """The text with each character no database can hold replaced, one for one, by U+FFFD."""
    return _UNSTORABLE.sub("\ufffd", text)


def storable_json(value: object) -> object:
    """For parsed JSON, where an escape may have become such a character."""
    if isinstance(value, dict):
        return {storable(str(key)): storable_json(each) for key, each in value.items()}
    if isinstance(value, list):
        return [storable_json(each) for each in value]
    return storable(value) if isinstance(value, str) else value
