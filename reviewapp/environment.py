"""Settings from the environment that Stet can't start with if they are wrong.

A message never repeats an address, which may hold a password.
"""

import os
from collections.abc import Callable, Iterator
from urllib.parse import SplitResult, urlsplit

from reviewapp.core.errors import Refused

# A day. A pass whose worker died waits this long for another.
_LONGEST_LEASE = 24 * 3600


def check() -> None:
    if found := list(problems()):
        raise Refused("\n".join(found))


def problems() -> Iterator[str]:
    for name, (is_sound, wanted) in _RULES.items():
        try:
            if not (value := os.environ.get(name)) or is_sound(value):
                continue
        except ValueError:
            pass
        yield f"{name} must be {wanted}. Correct it, or leave it out."


def _address(value: str, *schemes: str) -> SplitResult:
    parts = urlsplit(value)
    # Reading the port checks it.
    if not value.startswith(tuple(f"{each}://" for each in schemes)) or parts.port == 0:
        raise ValueError
    return parts


def _is_database(value: str) -> bool:
    return bool(_address(value, "postgresql", "postgres", "pgsql").path.strip("/"))


def _is_redis(value: str) -> bool:
    if value.startswith("redis+socket://"):
        return True
    parts = _address(value, "redis", "rediss")
    return bool(parts.hostname) and (parts.path.strip("/") or "0").isdecimal()


def _is_site(value: str) -> bool:
    parts = _address(value, "http", "https")
    rest = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    return bool(parts.hostname) and not rest and value.split() == [value]


_ESCAPED = "with any @, / or # in the password written as %40, %2F or %23"
_RATE = (lambda value: int(value) >= 0, "a whole number, or 0 for no limit")
_RULES: dict[str, tuple[Callable[[str], bool], str]] = {
    "DATABASE_URL": (_is_database, f"like postgresql://USER:PASSWORD@HOST:5432/NAME, {_ESCAPED}"),
    "REDIS_URL": (_is_redis, "like redis://HOST:6379/0"),
    "STET_URL": (_is_site, "like https://stet.example.org, with nothing after the host or port"),
    "STET_MAIL_URL": (
        lambda value: bool(_address(value, "smtp", "smtps").hostname),
        f"like smtp://USER:PASSWORD@HOST:587, {_ESCAPED}",
    ),
    "STET_LEASE_SECONDS": (
        lambda value: 0 < float(value) <= _LONGEST_LEASE,
        "a number of seconds, such as 30, and a day at most",
    ),
    "STET_UPLOADS_PER_HOUR": _RATE,
    "STET_PASSES_PER_HOUR": _RATE,
}
