"""The schema, laid out for a page that needs no script."""

import re
from collections import defaultdict
from typing import Any

from django.utils.html import escape
from django.utils.safestring import mark_safe

from reviewapp.api.errors import MEANINGS

Json = dict[str, Any]


def laid_out(schema: Json) -> Json:
    subjects = defaultdict(list)
    for path, methods in schema["paths"].items():
        for method, operation in methods.items():
            address = {"method": method.upper(), "path": path.removeprefix("/api/v1")}
            subjects[operation["tags"][0]].append(address | _operation(operation))
    named, used = schema["components"]["schemas"], _used(schema)
    return {
        "subjects": dict(subjects),
        "shapes": [
            {"name": name, "about": _about(each), "fields": _fields(each)}
            | {"values": each.get("enum"), "choices": [_type(one) for one in each.get("oneOf", [])]}
            for name, each in sorted(named.items())
            if name in used
        ],
        "errors": [(code, *meaning) for code, meaning in MEANINGS.items()],
    }


def _about(described: Json) -> str:
    """Descriptions are Markdown, of which they use only backticks."""
    text = escape(described.get("description", ""))
    return mark_safe(re.sub("`([^`]+)`", r"<code>\1</code>", text))


def _used(schema: Json) -> set[str]:
    """Ninja also lists the classes that gather a query's or a form's fields."""
    pieces = str(schema).split("#/components/schemas/")[1:]
    return {each.partition("'")[0] for each in pieces}


def _operation(operation: Json) -> Json:
    given = [
        _field(each["name"], each["schema"], each["required"]) | {"place": each["in"]}
        for each in operation.get("parameters", [])
        if each["in"] != "path"
    ]
    bodies = operation.get("requestBody", {}).get("content", {})
    if form := bodies.get("multipart/form-data"):
        given += [each | {"place": "form"} for each in _fields(form["schema"])]
    answers = [
        {"status": status, "files": [] if _json(each) else list(each.get("content", {}))}
        | _type(_json(each))
        for status, each in operation["responses"].items()
        if status != "default"
    ]
    return {
        "id": operation["operationId"],
        "summary": operation["summary"],
        "about": _about(operation),
        "role": operation["x-role"],
        "fields": given,
        "body": _type(_json(operation.get("requestBody", {})))["shape"],
        "answers": answers,
    }


def _json(message: Json) -> Json:
    schema: Json = message.get("content", {}).get("application/json", {}).get("schema", {})
    return schema


def _fields(shape: Json) -> list[Json]:
    required = shape.get("required", [])
    return [_field(k, each, k in required) for k, each in shape.get("properties", {}).items()]


def _field(name: str, schema: Json, required: bool) -> Json:
    about = "" if "allOf" in schema else _about(schema)
    return {"name": name, "required": required, "about": about} | _type(schema)


def _type(schema: Json) -> dict[str, str]:
    """Words before the name of a shape, that name, and words after it."""
    if choices := schema.get("anyOf") or schema.get("allOf"):
        return _type(choices[0]) | {"after": " or null" if {"type": "null"} in choices else ""}
    if "items" in schema:
        inner = _type(schema["items"])
        return inner | {"before": f"list of {inner['before']}"}
    if "$ref" in schema:
        return {"before": "", "shape": schema["$ref"].rpartition("/")[2], "after": ""}
    values = [schema["const"]] if "const" in schema else schema.get("enum", [])
    plain = " | ".join(values) or schema.get("format") or schema.get("type", "")
    return {"before": plain, "shape": "", "after": ""}
