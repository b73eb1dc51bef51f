"""Counting tokens without the model's tokeniser, which would have to be downloaded."""

import math
import re

# English prose runs at four characters a token or more. Lower refuses documents that would have
# fitted; higher leaves the refusal to the server, after the upload.
_CHARACTERS_PER_TOKEN = 3.8
# Other scripts cost more: about a token for a CJK character, and half for a Cyrillic letter.
_OTHER_BYTES_PER_TOKEN = 3
# The estimate can run low, and some servers refuse a prompt and allowance that together overflow.
# A wider margin shortens the reply in a tight context.
ESTIMATE_MARGIN = 1.15
_WORD = re.compile(r"\w+")


def estimate_tokens(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    other = len(text.encode("utf-8", "replace")) - plain
    return math.ceil(plain / _CHARACTERS_PER_TOKEN + other / _OTHER_BYTES_PER_TOKEN)


def fewest_tokens(text: str) -> int:
    """A floor: tokenisers spend at least one token on each word."""
    return sum(1 for _ in _WORD.finditer(text))
