"""Runs `making` and `reading` as processes, on an installation."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python(installation, *arguments):
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(
        command, env=installation.env, cwd=ROOT, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def fill(installation):
    return python(installation, "-m", "tests.releases.making").strip()


def read(installation, token):
    return json.loads(python(installation, "-m", "tests.releases.reading", token))
