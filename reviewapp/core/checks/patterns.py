"""Helpers for the checks' regular expressions."""

import re
import unicodedata
from functools import cache

# Between two words of `Outline.plain`, where a mark or a wrapped line leaves several spaces.
GAP = r"[ ]{1,12}+"


@cache
def phrases(source: str) -> re.Pattern[str]:
    """Compiled on first use, blind to case. A space is any gap, and " ?" any or none."""
    spaced = source.replace(" ?", "\0").replace(" ", f"(?:{GAP})").replace("\0", "[ ]{0,12}+")
    return re.compile(spaced, re.IGNORECASE | re.MULTILINE)


def precedes(source: str, text: str, at: int, within: int = 40) -> re.Match[str] | None:
    """The phrase, if it is the last thing before an offset."""
    return phrases(rf"(?:{source}) ?\Z").search(text, max(0, at - within), at)


def folded(words: str) -> str:
    """Without case or accents."""
    if words.isascii():
        return words.lower()
    letters = unicodedata.normalize("NFKD", words.casefold())
    return "".join(each for each in letters if not unicodedata.combining(each))
