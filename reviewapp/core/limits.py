"""Sizes past which Stet refuses. Below them, time and memory grow about linearly."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 50 * MEGABYTE
UNPACKED_BYTES = 200 * MEGABYTE
WORDS = 300_000
# For text with few spaces, which the count of words lets through. Prose has 6 or 7 to a word.
CHARACTERS = 20 * WORDS
# Pasted text, as a form or JSON spells it. Enough for the word limit in Cyrillic. It is all in
# memory, several times over, before anything in it can be checked.
TYPED_BYTES = 16 * MEGABYTE
REVISIONS = 500
REPLY_BYTES = MEGABYTE
REPLY_FINDINGS = 500
