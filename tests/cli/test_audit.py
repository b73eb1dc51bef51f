import sqlite3
from contextlib import closing

import psycopg


def test_verify_names_the_record_and_exits_with_1(installation):
    installation.run("review", installation.file("a.md", "Call TBD.\n"), "--document", "a")
    installation.run("report", "a", "--output", "report.json")
    assert installation.run("audit", "verify", "--report", "report.json").returncode == 0
    url = installation.env["DATABASE_URL"]
    connection = (
        psycopg.connect(url) if url else sqlite3.connect(installation.home / "stet.sqlite3")
    )
    with closing(connection):
        connection.execute("UPDATE reviewapp_revision SET text = 'Call Pat.'")
        connection.commit()
    broken = installation.run("audit", "verify")
    assert broken.returncode == 1
    assert "Record 2: revision 1, which it covers, was altered." in broken.stdout
    assert installation.run("audit", "verify", "--report", "a.md").returncode == 2
