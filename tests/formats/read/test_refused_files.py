import random
import re
import sys

import pytest

from reviewapp.core import limits
from reviewapp.core.errors import Refused
from reviewapp.formats.read import docx, isolation, pdf, read
from tests.support.files import (
    ODT_TYPE,
    PAGE_PICTURE,
    drawn,
    paragraph,
    pdf_file,
    run,
    word_file,
    word_parts,
    zipped,
)

COMPOUND = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"
WORDS = drawn("Pay within 30 days.", 72, 300)
CAUSES = {
    "locked PDF": (pdf_file(WORDS, trailer=LOCK), "password"),
    "locked Word file": (COMPOUND + "EncryptedPackage\0".encode("utf-16-le"), "password"),
    "old Word file": (COMPOUND + "WordDocument\0".encode("utf-16-le"), r"\.doc\b"),
    "scan": (pdf_file(PAGE_PICTURE), "scan"),
    "stamped scan": (pdf_file(PAGE_PICTURE + drawn("Received 4 May", 72, 300)), "scan"),
    "no bytes": (b"", "empty"),
    "white space": (b" \r\n\t", "empty"),
    "blank Word file": (word_file("<w:p/>"), "empty"),
    "blank PDF": (pdf_file(""), "empty"),
    "noise": (random.Random(0).randbytes(4000), "binary"),
    "picture": (b"\x89PNG\r\n\x1a\n", "picture"),
    "half a Word file": (word_file(paragraph("Hello"))[:200], "damaged"),
    "half a PDF": (pdf_file(WORDS)[:60], "damaged"),
    "zip": (zipped({"a.txt": "Hello"}), "zip archive"),
    "spreadsheet": (zipped({"xl/workbook.xml": ""}), "spreadsheet"),
    "ODT with no content": (zipped({"mimetype": ODT_TYPE}), "damaged"),
    "locked ODT": (
        zipped({"mimetype": ODT_TYPE, "META-INF/manifest.xml": "<manifest:encryption-data/>"}),
        "password",
    ),
    "half an RTF file": (rb"{\rtf1 Hello\par Wor", "damaged"),
    "page of scripts": (b"<!DOCTYPE html><script>write('Hello')</script>", "empty"),
    "page nested without end": (b"<html>" + b"<div>" * 5000 + b"Hello", "intricate"),
    "Word XML": (b'<?xml version="1.0"?>\n<?mso-application progid="Word.Document"?>', "as XML"),
}


@pytest.mark.parametrize("case", CAUSES)
def test_a_refusal_names_its_own_cause_and_no_other(case):
    data, cause = CAUSES[case]
    with pytest.raises(Refused, match=cause) as refusal:
        read(data, "draft.docx")
    for other in {"password", "scan", r"\.doc\b"} - {cause}:
        assert not re.search(other, str(refusal.value))


def test_the_word_limit_is_exact():
    assert read(b"word " * limits.WORDS).text.count("word") == limits.WORDS
    with pytest.raises(Refused, match="300,000 words"):
        read(b"word " * (limits.WORDS + 1))
    with pytest.raises(Refused, match="300,000 words"):
        read(word_file(paragraph("word " * (limits.WORDS + 1))))


def test_a_file_past_the_size_limit_is_refused():
    with pytest.raises(Refused, match="50 MB"):
        read(bytes(limits.FILE_BYTES + 1))


def test_an_archive_is_judged_by_its_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MEGABYTE)
    with pytest.raises(Refused, match="1 MB once unpacked"):
        read(word_file(" " * limits.MEGABYTE))


def test_a_word_file_cannot_read_another_file(tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    parts = word_parts(paragraph("Before &other; after"))
    declaration = f'<!DOCTYPE d [<!ENTITY other SYSTEM "{other.as_uri()}">]>'
    parts["word/document.xml"] = declaration + parts["word/document.xml"]
    with pytest.raises(Refused, match="damaged"):
        read(zipped(parts))


@pytest.fixture
def reader(tmp_path, monkeypatch):
    def made(statement):
        (tmp_path / "odd_reader.py").write_text(f"import os, time\ndef read(data): {statement}")
        monkeypatch.syspath_prepend(tmp_path)
        return "odd_reader"

    return made


@pytest.mark.parametrize("statement", ["time.sleep(30)", "os.abort()"])
def test_a_reader_that_hangs_or_crashes_ends_in_a_refusal(reader, monkeypatch, statement):
    monkeypatch.setattr(isolation, "SECONDS", 1)
    with pytest.raises(Refused, match="time or memory"):
        isolation.read(reader(statement), b"")


def test_a_fault_in_a_reader_is_not_blamed_on_the_file(reader):
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        isolation.read(reader("1 / 0"), b"")


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the memory limit.")
def test_a_small_file_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(isolation, "MEMORY_BYTES", 200 * limits.MEGABYTE)
    assert read(word_file(paragraph("Hello"))).text == "Hello\n"
    with pytest.raises(Refused, match="time or memory"):
        read(word_file("<w:p/>" * 3_000_000))


def outcome(reader, data):
    try:
        reading = reader(data)
    except Refused:
        return "refused"
    assert list(reading.page_starts) == sorted(reading.page_starts)
    assert all(start <= len(reading.text) for start in reading.page_starts)
    return "read"


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data))
        data[start : start + chance.choice([1, 1, 9])] = chance.randbytes(chance.choice([0, 1, 1]))
    return bytes(data)


def test_damaged_files_end_in_text_or_a_refusal():
    chance = random.Random(1)
    word = word_file(paragraph(run("Hello") + run("2", "<w:vanish/>")), styles="", numbering="")
    for reader, data in ((docx.read, word), (pdf.read, pdf_file(WORDS, WORDS))):
        assert {outcome(reader, damaged(data, chance)) for _ in range(300)} == {"read", "refused"}


def jumbled_page(chance):
    words = [
        "1.",
        "(a)",
        "•",
        "-",
        "word-",
        "Word.",
        "two more words here",
        "12",
        "¹",
        "x²",
        "\xad",
    ]
    return "".join(
        drawn(
            " ".join(chance.choices(words, k=chance.randint(1, 3))),
            chance.choice([-5, 72, 90, 200, 320]),
            chance.choice([30, 700, 760]) + 6 * chance.randrange(5),
            chance.choice([0, 6, 10, 10, 10, 18]),
            chance.choice(["Plain", "Bold"]),
        )
        for _ in range(chance.randrange(40))
    )


def test_any_jumble_of_lines_is_read():
    chance = random.Random(2)
    files = (pdf_file(WORDS, jumbled_page(chance), jumbled_page(chance)) for _ in range(200))
    assert {outcome(pdf.read, data) for data in files} == {"read"}
