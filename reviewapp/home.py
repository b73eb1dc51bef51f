"""The data folder, and the secret kept in it."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from reviewapp.core.errors import Refused


def data_folder() -> Path:
    chosen = os.environ.get("STET_HOME")
    folder = Path(chosen).expanduser().absolute() if chosen else user_data_path("stet", False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise _unusable(folder, error) from error
    return folder


def secret_key(folder: Path) -> str:
    """Signs sessions and links, and encrypts reviewers' keys."""
    if given := os.environ.get("STET_SECRET_KEY"):
        return given
    file = folder / "secret.key"
    try:
        with FileLock(folder / "secret.lock"):
            if not file.exists() or not file.stat().st_size:
                file.touch(mode=0o600)
                file.write_text(secrets.token_urlsafe(50), "ascii")
            secret = file.read_text("ascii", "replace").strip()
    except OSError as error:
        raise _unusable(folder, error) from error
    if not (secret and secret.isascii()):
        raise Refused(
            f"The secret in {file} is damaged. Put back a copy, or remove the file and enter "
            "reviewers' keys again."
        )
    return secret


def _unusable(folder: Path, error: OSError) -> Refused:
    return Refused(
        f"Stet can't keep its data in {folder}: {error.strerror}. "
        "Set STET_HOME to a folder that you can write to."
    )
