"""Stet as users run it: real processes, with a data folder and a database of their own."""

import json
import os
import re
import secrets
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import psycopg

from tests.support.servers import Redis

STET = [sys.executable, "-m", "reviewapp.cli"]
# Seconds. Only ever waited out when something is broken.
PATIENCE = 120


def eventually(condition, what="the condition"):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.05)
    return value


class Installation:
    """With a PostgreSQL server it gets a new database there, and `serve` adds Redis and Celery."""

    def __init__(self, folder: Path, postgres=None):
        self.folder = folder
        self.home = folder / "data"
        self.log = folder / "output.log"
        self.env = os.environ | {"STET_HOME": str(self.home), "DATABASE_URL": "", "REDIS_URL": ""}
        self.postgres, self.redis = postgres, None
        self.server, self.workers = None, []
        self.url = self.sign_in_link = ""
        self.before_start = None  # Called in each new process, to set its limits.
        self._cleanup = ExitStack()
        if postgres:
            name = f"stet_{secrets.token_hex(6)}"
            with psycopg.connect(postgres.url, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            self.env["DATABASE_URL"] = f"{postgres.url.rpartition('/')[0]}/{name}"

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    def file(self, name, content):
        path = self.folder / name
        if not isinstance(content, str | bytes):
            content = json.dumps(content)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, *arguments):
        return subprocess.run(
            [*STET, *map(str, arguments)],
            env=self.env,
            cwd=self.folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE,
            preexec_fn=self.before_start,
        )

    def start(self, *arguments):
        """A process that is killed, if need be, when the installation is closed."""
        with self.log.open("ab") as output:
            process = subprocess.Popen(
                [*STET, *map(str, arguments)],
                env=self.env,
                cwd=self.folder,
                stdout=output,
                stderr=output,
                preexec_fn=self.before_start,
            )
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)
        return process

    def serve(self, port=0):
        if self.postgres and not self.redis:
            self.redis = self._cleanup.enter_context(Redis())
            self.env["REDIS_URL"] = self.redis.url
            self.add_worker()
        known = len(self._links())
        self.server = self.start("serve", "--port", port, "--no-browser")

        def printed_link():
            assert self.server.poll() is None, self.log.read_text()
            return self._links()[known:]

        (self.sign_in_link,) = eventually(printed_link, "the sign-in link")
        self.url = "/".join(self.sign_in_link.split("/")[:3])
        return self

    def add_worker(self):
        self.workers.append(self.start("worker"))
        return self.workers[-1]

    def _links(self):
        output = self.log.read_text() if self.log.exists() else ""
        return re.findall(r"^  (https?://\S+)\n", output, re.MULTILINE)
