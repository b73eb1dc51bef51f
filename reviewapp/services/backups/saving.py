"""Writing a backup."""

import secrets
from importlib.metadata import version
from pathlib import Path
from zipfile import ZipFile

from django.conf import settings
from django.db.models import BinaryField, Model
from django.utils import timezone

from reviewapp.core.errors import Refused
from reviewapp.services.backups import archive, schema
from reviewapp.services.backups.archive import Manifest, Table

# Rows fetched at once. More is quicker on PostgreSQL, but a row can hold a whole book.
_BATCH = 20


def save(path: Path) -> Manifest:
    """Everything as it was at one moment, whoever is writing meanwhile."""
    with schema.snapshot():
        return write(path)


def own_path(occasion: str) -> Path:
    """Where to put a backup that nobody asked for."""
    folder: Path = settings.STET_HOME / "backups"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Refused(f"Stet can't make {folder} for a backup: {error.strerror}.") from None
    return folder / f"{occasion}-{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.stet"


def write(path: Path) -> Manifest:
    """For a caller that is already holding the data still."""
    steps = schema.applied()
    if not steps:
        raise Refused("There is nothing to back up here. Check STET_HOME and DATABASE_URL.")
    if steps - schema.known():
        raise Refused("This data was written by a newer Stet. Upgrade Stet to back it up.")
    with archive.writing(path) as file:
        manifest = Manifest(
            release=version("stet-review"),
            made=timezone.now(),
            secret=settings.SECRET_KEY,
            migrations=sorted(steps),
            tables={name: _table(file, model) for name, model in schema.tables_at(steps).items()},
        )
        archive.write_manifest(file, manifest)
    return manifest


def _table(file: ZipFile, model: type[Model]) -> Table:
    fields = schema.fields_of(model)
    batch = 1 if any(isinstance(each, BinaryField) for each in fields.values()) else _BATCH
    rows = model._base_manager.order_by("pk").values_list(*(f.attname for f in fields.values()))
    count = archive.write_rows(file, model._meta.db_table, rows.iterator(batch))
    return Table(columns=list(fields), rows=count, last_id=schema.last_id(model))
