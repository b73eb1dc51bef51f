"""Sizes past which Stet refuses. Below them, time and memory grow about linearly."""

MEGABYTE = 1024 * 1024

FILE_BYTES = 50 * MEGABYTE
# A posted form. Pasted text may be as large as a file, and its encoding can triple it.
TYPED_BYTES = 3 * FILE_BYTES
UNPACKED_BYTES = 200 * MEGABYTE
WORDS = 300_000
REVISIONS = 500
REPLY_BYTES = MEGABYTE
REPLY_FINDINGS = 500
