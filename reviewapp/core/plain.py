"""Typed values to JSON's own types and back, for what an errand is given and gives."""

from typing import Any, TypeVar

from pydantic import TypeAdapter

Value = TypeVar("Value")
_adapters: dict[type, TypeAdapter[Any]] = {}


def to_plain(value: object) -> Any:
    return _adapter(type(value)).dump_python(value, mode="json")


def from_plain(kind: type[Value], stored: object) -> Value:
    value: Value = _adapter(kind).validate_python(stored)
    return value


def _adapter(kind: type) -> TypeAdapter[Any]:
    return _adapters.get(kind) or _adapters.setdefault(kind, TypeAdapter(kind))
