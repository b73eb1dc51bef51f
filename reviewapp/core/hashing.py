import hashlib
import json
import re

from reviewapp.core.errors import Refused


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digest(value: object) -> str:
    """The hash of a value's JSON, which is the same whatever order a database gives keys in."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":"), default=str))


def read_head(typed: str) -> tuple[int, str]:
    """An audit record's number and hash, as a person copies them from a report."""
    found = re.search(
        r"(?<![0-9])([0-9]{1,15})[^0-9]{1,40}?\b([0-9a-f]{64})\b", typed[:400].lower()
    )
    if found is None:
        raise Refused("Give the record's number and its whole hash, as in 42:9f2c…")
    return int(found[1]), found[2]
