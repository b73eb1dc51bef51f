"""A checks-only review of a short file against a bare Django start, in processor time.

    python -m benchmarks.start

The bare start sets Django up with its own auth tables and opens SQLite. Both sides run from
compiled bytecode, as an installed package does. Exits with 1 if the ratio is over its limit.
"""

import os
import resource
import subprocess
import sys
import tempfile
from importlib.resources import files
from statistics import median

LIMIT = 2
RUNS = 9
BARE = """
import django
from django.conf import settings
from django.db import connection
settings.configure(
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
)
django.setup()
connection.ensure_connection()
"""


def processor_time(command: list[str], environment: dict[str, str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, env=environment, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode not in (0, 1) or done.stderr:
        sys.exit(done.stderr.decode())
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"STET_HOME": folder, "PYTHONPYCACHEPREFIX": f"{folder}/code"}
        for name in ("PYTHONDONTWRITEBYTECODE", "DATABASE_URL", "REDIS_URL"):
            environment.pop(name, None)
        short = str(files("reviewapp") / "sample" / "revision-1.md")
        bare = [sys.executable, "-c", BARE]
        review = [sys.executable, "-m", "reviewapp.cli", "review", short, "--reviewer", "checks"]
        # The first pair compiles the code and makes the database.
        pairs = [
            [processor_time(each, environment) for each in (bare, review)] for _ in range(RUNS + 1)
        ][1:]
    ratio = median(ours / theirs for theirs, ours in pairs)
    print(f"bare {median(p[0] for p in pairs):.2f} s, review {median(p[1] for p in pairs):.2f} s")
    print(f"ratio {ratio:.2f} (limit {LIMIT})")
    return int(ratio > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
