"""Putting a backup in the place of what is there, in one transaction."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection
from django.db.models import Field, JSONField, Model

from reviewapp.core.errors import Refused
from reviewapp.services import keys
from reviewapp.services.backups import archive, saving, schema
from reviewapp.services.backups.archive import Manifest, Table

# Any command makes the owner, as one row in each. Whatever the owner does leaves an audit event.
_MADE_UNASKED = {"user", "team", "member"}
# Someone failing to sign in is nobody's work.
_PASSING = {"attempt"}


@dataclass(frozen=True)
class Restored:
    manifest: Manifest
    replaced: Path | None  # A backup of what was there.


def restore(path: Path, *, replace: bool = False) -> Restored:
    with archive.reading(path) as (file, manifest):
        tables = _tables_of(manifest)
        with schema.rebuilding():
            replaced = _clear(replace)
            schema.migrate_to(manifest.migrations)
            schema.defer_constraints()
            try:
                for name, model in tables.items():
                    _fill(model, file, manifest.tables[name])
                connection.check_constraints()
            except (IntegrityError, DataError, ValidationError, TypeError, ValueError) as error:
                raise Refused(
                    f"This backup holds a row that the database refuses ({type(error).__name__}). "
                    "Nothing was changed. Use another backup."
                ) from None
            schema.migrate_to_latest()
            # The secret here stays: it may come from the environment, and running servers hold it.
            keys.take_over(manifest.secret)
    return Restored(manifest, replaced)


def _tables_of(manifest: Manifest) -> schema.Tables:
    if set(manifest.migrations) - schema.known():
        raise archive.newer()
    if not any(app == "reviewapp" for app, _ in manifest.migrations):
        raise archive.damaged()
    tables = schema.tables_at(manifest.migrations)
    wanted = {name: sorted(schema.fields_of(model)) for name, model in tables.items()}
    if wanted != {name: sorted(table.columns) for name, table in manifest.tables.items()}:
        raise Refused(
            f"This backup's tables are not those of Stet {manifest.release} as it was released. "
            "Nothing was changed. Restore it with the Stet that made it."
        )
    return tables


def _clear(replace: bool) -> Path | None:
    steps, kept = schema.applied(), None
    if steps - schema.known():
        raise Refused("The data here was written by a newer Stet. Restore into a new STET_HOME.")
    tables = schema.tables_at(steps)
    if any(map(_holds_work, tables.values())):
        if not replace:
            raise Refused(
                "There is data here already, and restoring would replace it. Add --replace, which "
                "backs it up first, or restore into a new STET_HOME or database."
            )
        kept = saving.own_path("before-restore")
        saving.write(kept)
    schema.drop(tables)
    return kept


def _holds_work(model: type[Model]) -> bool:
    name = model._meta.model_name
    if model._meta.app_label != "reviewapp" or name in _PASSING:
        return False
    return model._base_manager.count() > (name in _MADE_UNASKED)


def _fill(model: type[Model], file: ZipFile, table: Table) -> None:
    """In SQL, because saving a model would stamp it with the present time."""
    name, by_column = model._meta.db_table, schema.fields_of(model)
    fields = [by_column[column] for column in table.columns]
    columns, places = ", ".join(map(schema.quoted, table.columns)), ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {schema.quoted(name)} ({columns}) VALUES ({places})"
    with connection.cursor() as cursor:
        cursor.execute(f"DELETE FROM {schema.quoted(name)}")  # A migration may have added rows.
        for row in archive.read_rows(file, name, table):
            cursor.execute(insert, list(map(_stored, fields, row)))
    schema.set_last_id(model, table.last_id)


def _stored(field: "Field[Any, Any]", value: object) -> Any:
    if isinstance(field, JSONField) and not field.null:
        return field.get_db_prep_value(value, connection)  # Here None is JSON's null, not SQL's.
    return field.get_db_prep_save(field.to_python(value), connection)
