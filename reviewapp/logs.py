"""Log lines that say what failed and where, and hold nobody's words, keys or links."""

import logging
import re
import traceback
from copy import copy

# These addresses end in something as good as a password.
_LINK = re.compile(r"(/(?:sign-in|join|password)/)[^\s'\"]+")


class Discreet(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        record = copy(record)
        record.exc_info = record.exc_text = None
        if isinstance(record.args, dict) and "exc" in record.args:  # Celery quotes the error too.
            record.args = {**record.args, "exc": type(error).__name__}
        line = _LINK.sub(r"\1…", super().format(record))
        return "\n".join([line, *_without_messages(error)])


def _without_messages(error: BaseException | None) -> list[str]:
    """A database's message quotes the row, and a parser's the text."""
    chain: list[BaseException] = []
    while error is not None and error not in chain:
        chain.append(error)
        error = error.__cause__ or error.__context__
    return [
        "".join(traceback.format_tb(each.__traceback__)) + _kind(each) for each in reversed(chain)
    ]


def _kind(error: BaseException) -> str:
    """With the code that tells a full disk from a lost connection."""
    codes = (getattr(error, name, None) for name in ("sqlite_errorname", "sqlstate", "errno"))
    name = f"{type(error).__module__}.{type(error).__qualname__}".removeprefix("builtins.")
    return name + "".join(f" [{code}]" for code in codes if code)
