"""Text reduced to its wording, so that two spellings of the same words compare equal."""

import re
import unicodedata

_MARKS = str.maketrans("‘’“”–—", "''\"\"--", "*_`#|\\")


def comparable(text: str) -> str:
    """The wording of `text`, without case, spacing, typographic or Markdown differences."""
    plain = unicodedata.normalize("NFKC", text).translate(_MARKS).casefold()
    return re.sub(r"\s+", " ", plain).strip()
