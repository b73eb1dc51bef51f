from reviewapp.core import lazy

# Control characters would drive a terminal, and direction overrides would reorder what follows.
_BREAKS = lazy.pattern(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")


def one_line(text: str) -> str:
    """Someone's words, fit to stand among Stet's own in an exported file."""
    return _BREAKS.sub(" ", text).strip()
