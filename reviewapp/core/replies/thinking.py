"""Removes a reasoning model's notes to itself, whose drafts are not its answer."""

import re

from reviewapp.core import lazy

_TAGS = "think|thinking|thought|reasoning"
_OPENS = lazy.pattern(rf"<(?:{_TAGS})>", re.IGNORECASE)
_CLOSES = lazy.pattern(rf"</(?:{_TAGS})>", re.IGNORECASE)
# Some chat templates put the opening tag in the prompt, so only the closing one comes back.
_CLOSES_ALONE = lazy.pattern(rf"</(?:{_TAGS})>(?=[ \t]*(?:[\r\n{{]|```))", re.IGNORECASE)
# After any of these, a tag in mid-line is probably being quoted from the document.
_QUOTING = lazy.pattern('[{"“`]')


def without_thinking(reply: str) -> tuple[str, bool]:
    """The answer alone, and whether the reply ended while the model was still thinking."""
    parts, at = [], 0
    for opening in _OPENS.finditer(reply):
        if opening.start() < at or _is_quoted(reply, at, opening.start()):
            continue
        parts.append(reply[at : opening.start()])
        closing = _CLOSES.search(reply, opening.end())
        if not closing:
            return "".join(parts), True
        at = closing.end()
    if not parts and not _OPENS.search(reply) and (closing := _CLOSES_ALONE.search(reply)):
        at = closing.end()
    return "".join([*parts, reply[at:]]), False


def _is_quoted(reply: str, start: int, tag: int) -> bool:
    return not reply.endswith("\n", 0, tag) and bool(_QUOTING.search(reply, start, tag))
