"""The home page among 100 and 10,000 documents, and comparing two long revisions.

    python -m benchmarks.home_and_compare [OLD NEW]

Times are the median processor time of whole requests on SQLite. The fifteen documents on the first
page are reviewed, with ten findings each, and the rest have one revision of 300 words. Without
files the compared text is 15,000 invented words. Exits with 1 if the home page takes over twice as
long among 10,000.
"""

import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.support.long_texts import sections

SLOWEST = 2


def milliseconds(client, url, times=15):
    taken = []
    for _ in range(times):
        started = time.process_time()
        assert client.get(url).status_code == 200
        taken.append(1000 * (time.process_time() - started))
    return statistics.median(taken)


def fill(owner, total):
    from reviewapp.models import Document, Revision

    names = range(Document.objects.count(), total)
    made = Document.objects.bulk_create(Document(team=owner.team, name=f"Old {n}") for n in names)
    fields = {"number": 1, "text": "Plain filler words. " * 100, "reader_version": 1, "words": 300}
    Revision.objects.bulk_create(Revision(document=each, author=owner, **fields) for each in made)
    Document.objects.filter(name__startswith="Old ").update(changed="2020-01-01T00:00Z")


def home(client, owner):
    from tests.support.writer import Writer, about

    rooms = [f"Room {n} holds {n * 7} people." for n in range(1, 11)]
    for number in range(15):
        Writer(owner, f"New {number}").review("\n\n".join(rooms), *map(about, rooms))
    taken = []
    for total in 100, 10_000:
        fill(owner, total)
        taken.append(milliseconds(client, "/"))
        search = milliseconds(client, "/?q=absent", 3)
        print(f"{total:,} documents: home {taken[-1]:.0f} ms, a search with no hit {search:.0f} ms")
    print(f"Ratio {taken[1] / taken[0]:.2f}, at most {SLOWEST}")
    return taken[1] <= SLOWEST * taken[0]


def invented():
    old, draw = sections(30, 460), random.Random(1)
    paragraphs = " ".join(w if draw.random() > 0.02 else "other" for w in old.split(" ")).split(
        "\n\n"
    )
    for _ in range(10):
        paragraphs.insert(draw.randrange(len(paragraphs)), paragraphs.pop(draw.randrange(50)))
    return old, "\n\n".join(paragraphs)


def compare(client, owner, old, new):
    from tests.support.writer import Writer

    writer = Writer(owner, "Long")
    for text in old, new:
        writer.review(text, checks=False)
    address = f"/documents/{writer.document.pk}"
    shown, compared = (
        milliseconds(client, f"{address}/{name}/", 5) for name in ("text", "compare")
    )
    print(
        f"{len(new.split()):,} words: compare {compared:.0f} ms, the document's page {shown:.0f} ms"
    )


def main(owner):
    from django.test import Client

    client = Client(headers={"host": "localhost"})
    client.force_login(owner.user)
    compare(
        client, owner, *([Path(name).read_text("utf-8") for name in sys.argv[1:]] or invented())
    )
    return 0 if home(client, owner) else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(STET_HOME=folder, DATABASE_URL="", REDIS_URL="")
        from reviewapp.cli.boot import boot

        sys.exit(main(boot()))
