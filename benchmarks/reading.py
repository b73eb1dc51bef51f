"""Reading 300 pages beside the bare libraries, as ratios of processor time from one run.

    python benchmarks/reading.py

The baselines give plain text only: PDFium's text of each page, with no places, and python-docx's
text of each paragraph and cell. "Reader" compares the work alone. "Process" starts Python for each
side, as Stet does for each file. Exits with 1 if a ratio is over its limit.
"""

import io
import random
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from functools import partial

import docx as python_docx
import pypdfium2
import typst

from reviewapp.formats.read import docx, pdf, read

PAGES = 300
LIMIT = 3
_ROUNDS = 5
_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
_BARE_PROCESS = {
    "pdf": "import pypdfium2 as p\nfor page in p.PdfDocument(data): "
    "page.get_textpage().get_text_range(); page.close()",
    "docx": "import docx, io\nd = docx.Document(io.BytesIO(data))\n[p.text for p in d.paragraphs]\n"
    "[c.text for t in d.tables for r in t.rows for c in r.cells]",
}


def pages() -> list[list[str]]:
    """A heading and five paragraphs of eighty words on each."""
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(5000)]

    def sentence(length: int) -> str:
        return " ".join(chance.choices(words, k=length)).capitalize()

    def paragraph() -> str:
        return f"{sentence(25)}. {sentence(20)}, {chance.randrange(99)} days. {sentence(33)}."

    return [[sentence(4), *(paragraph() for _ in range(5))] for _ in range(PAGES)]


def as_pdf(content: list[list[str]]) -> bytes:
    body = "\n#pagebreak()\n".join("= " + "\n\n".join(page) for page in content)
    setup = '#set page(numbering: "1", header: [Handbook])\n#set par(justify: true)\n'
    return typst.compile((setup + body).encode(), ignore_system_fonts=True)


def as_docx(content: list[list[str]]) -> bytes:
    document, saved = python_docx.Document(), io.BytesIO()
    for heading, *paragraphs in content:
        document.add_heading(heading)
        for text in paragraphs:
            paragraph = document.add_paragraph()
            for number, piece in enumerate(text.partition(". ")):
                paragraph.add_run(piece).italic = number == 0
    document.save(saved)
    return saved.getvalue()


def bare_pdf(data: bytes) -> None:
    with closing(pypdfium2.PdfDocument(data)) as document:
        for page in document:
            with closing(page):
                page.get_textpage().get_text_range()


def bare_docx(data: bytes) -> list[str]:
    document = python_docx.Document(io.BytesIO(data))
    cells = [cell for table in document.tables for row in table.rows for cell in row.cells]
    return [each.text for each in document.paragraphs] + [cell.text for cell in cells]


def bare_process(kind: str, data: bytes) -> None:
    program = f"import sys\ndata = sys.stdin.buffer.read()\n{_BARE_PROCESS[kind]}"
    subprocess.run([sys.executable, "-c", program], input=data, check=True)


def seconds(work: Callable[[], object]) -> float:
    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    start = used()
    work()
    return used() - start


def compare(name: str, ours: Callable[[], object], bare: Callable[[], object]) -> bool:
    rounds = [(seconds(ours), seconds(bare)) for _ in range(_ROUNDS)]
    own, base = min(pair[0] for pair in rounds), min(pair[1] for pair in rounds)
    print(f"{name:14} {own:5.2f} s, bare {base:5.2f} s: {own / base:.1f} times (limit {LIMIT})")
    return own / base <= LIMIT


def main() -> int:
    content, within = pages(), []
    for kind, data, reader, bare in (
        ("pdf", as_pdf(content), pdf.read, bare_pdf),
        ("docx", as_docx(content), docx.read, bare_docx),
    ):
        within += [
            compare(f"{kind}, reader", partial(reader, data), partial(bare, data)),
            compare(f"{kind}, process", partial(read, data), partial(bare_process, kind, data)),
        ]
    return 0 if all(within) else 1


if __name__ == "__main__":
    sys.exit(main())
