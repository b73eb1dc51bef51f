import hashlib
import json


def sha256(content: str | bytes) -> str:
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()


def digest(value: object) -> str:
    """The hash of a value's JSON, which is the same whatever order a database gives keys in."""
    return sha256(json.dumps(value, sort_keys=True, separators=(",", ":"), default=str))
