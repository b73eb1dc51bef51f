"""From PDFium's characters to lines. It is asked once a word, since each call is costly."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from reviewapp.formats.read.blocks import RAISED
from reviewapp.formats.read.pdf.lines import Line

# PDFium gives a line-end hyphen as one of these two, with no line break after it.
_WORD = re.compile("[^\\s\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
_DIGIT = re.compile("[0-9]")
_NUMERIC = re.compile("[-+−]?[0-9,]*")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|(?:cm|sf|ec)(?:ss)?bx|cmb\d", re.I)
_FIXED_PITCH = re.compile(rb"mono(?!type)|courier|consol|menlo|(?:cm|sf|ec)(?:sl)?tt", re.I)
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
_UNMAPPED = re.compile("[\x00-\x1f\x80-\x9f]")
# Older TeX draws an accent and its letter apart. Only these letters, or "don´t" would gain one.
_ACCENT = re.compile("[¨´ˆ˜][aeiouıAEIOU]|˜[nN]|¸[cC]|ˇ[cszreCSZ]")
_COMBINING = dict(zip("¨´ˆ˜¸ˇ", "\u0308\u0301\u0302\u0303\u0327\u030c", strict=True))
# In ems. Columns and cells are about one apart. A loose line's pieces are put together later.
_WIDE_GAP = 0.9
# In ems. Narrower than any space, wider than kerning.
_TOUCHING = 0.12
_NEARLY_WHITE = 245

# As a plain number, an object's address can key a cache.
_object_at = ctypes.cast(
    pdfium.FPDFText_GetTextObject, ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int)
)


class Face(NamedTuple):
    size: float
    bold: bool
    fixed_pitch: bool
    turn: int | None
    """Quarter turns anticlockwise, or None for a slant."""
    inkless: bool
    """White or unpainted, so it shows only if something lies behind it."""


@dataclass(slots=True)
class Stretch:
    """A line, with what is needed to judge whether a reader sees it."""

    line: Line
    face: Face
    first: int
    last: int


def turned(x: float, y: float, turn: int | None) -> tuple[float, float]:
    """A point as seen with text of this direction upright and y growing downwards."""
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turn or 0]


class Glyphs:
    def __init__(self, text_page: Any, page_number: int) -> None:
        self._page = text_page
        self._number = page_number
        self._faces: dict[int | None, Face] = {}
        self._fonts: dict[bytes, tuple[bool, bool]] = {}
        self._x, self._y, self._box = ctypes.c_double(), ctypes.c_double(), pdfium.FS_RECTF()
        self._text = self._characters()

    def stretches(self) -> Iterator[Stretch]:
        """In the order in which the page draws them."""
        words: list[str] = []
        faces: list[Face] = []
        current = None
        for start, end, face in self._words():
            word = self._text[start:end]
            left, right, baseline = self._place(word, start, face)
            if current and _goes_on(current, face, word, left, right, baseline):
                line = current.line
                between = self._text[current.last + 1 : start]
                touching = abs(left - line.right) < _TOUCHING * line.size and " " not in between
                if between and not touching:
                    word = " " + word
                if face.size != line.size:
                    word = _resize(line, words, word, face, baseline)
                line.left, line.right = min(line.left, left), max(line.right, right)
                current.last = end - 1
            else:
                if current:
                    yield _finished(current, words, faces)
                line = Line("", left, right, baseline, face.size, False, False, self._number)
                current, words, faces = Stretch(line, face, start, end - 1), [], []
            words.append(word)
            faces.append(face)
        if current:
            yield _finished(current, words, faces)

    def bounds(self, stretch: Stretch) -> tuple[float, float, float, float]:
        """Left, bottom, right and top in the page's own coordinates."""
        xs, ys = [], []
        for index in (stretch.first, stretch.last):
            pdfium.FPDFText_GetLooseCharBox(self._page, index, self._box)
            xs += [self._box.left, self._box.right]
            ys += [self._box.bottom, self._box.top]
        return min(xs), min(ys), max(xs), max(ys)

    def _characters(self) -> str:
        """One character for each of PDFium's indexes."""
        count = max(pdfium.FPDFText_CountChars(self._page), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = pdfium.FPDFText_GetText(self._page, 0, count, units)
        text = bytes(units)[: 2 * max(written - 1, 0)].decode("utf-16-le", "replace")
        if len(text) == count:
            return text
        codes = (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)

    def _words(self) -> Iterator[tuple[int, int, Face]]:
        for word in _WORD.finditer(self._text):
            start, end = word.span()
            if word[0].isalpha() or not _DIGIT.search(word[0]):
                yield start, end, self._face(start)
                continue
            # A raised number is set in a face of its own, hard against its word.
            for face, group in groupby(range(start, end), self._face):
                indexes = list(group)
                yield indexes[0], indexes[-1] + 1, face

    def _place(self, word: str, start: int, face: Face) -> tuple[float, float, float]:
        box = self._box
        pdfium.FPDFText_GetCharOrigin(self._page, start, self._x, self._y)
        pdfium.FPDFText_GetLooseCharBox(self._page, start + len(word) - 1, box)
        if face.turn == 0 and word.isascii():
            return self._x.value, box.right, -self._y.value
        origin, baseline = turned(self._x.value, self._y.value, face.turn)
        edges = [origin, *self._edges(face)]
        if _RIGHT_TO_LEFT.search(word):
            pdfium.FPDFText_GetLooseCharBox(self._page, start, box)
            edges += self._edges(face)
        return min(edges), max(edges), baseline

    def _edges(self, face: Face) -> list[float]:
        corners = ((self._box.left, self._box.bottom), (self._box.right, self._box.top))
        return [turned(x, y, face.turn)[0] for x, y in corners]

    def _face(self, index: int) -> Face:
        address = _object_at(self._page, index)
        if (face := self._faces.get(address)) is None:
            face = self._faces[address] = self._read_face(index, address)
        return face

    def _read_face(self, index: int, address: int | None) -> Face:
        matrix, name = pdfium.FS_MATRIX(), ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        pdfium.FPDFText_GetFontInfo(self._page, index, name, len(name), None)
        font = name.value
        if font not in self._fonts:
            self._fonts[font] = bool(_BOLD.search(font)), bool(_FIXED_PITCH.search(font))
        size = pdfium.FPDFText_GetFontSize(self._page, index)
        quarters = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
        size = abs(size) * math.hypot(matrix.c, matrix.d)
        if not font and size < 2:
            # A bitmap font keeps its scale to itself, so only its glyphs tell how large it is.
            size = 10
        if not math.isfinite(size + quarters):
            return Face(0, False, False, None, False)
        turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else None
        return Face(round(size, 1), *self._fonts[font], turn, self._is_inkless(index, address))

    def _is_inkless(self, index: int, address: int | None) -> bool:
        mode = pdfium.FPDFTextObj_GetTextRenderMode(
            ctypes.cast(address or 0, pdfium.FPDF_PAGEOBJECT)
        )
        if mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE:
            return True
        red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
        known = pdfium.FPDFText_GetFillColor(self._page, index, red, green, blue, alpha)
        white = min(red.value, green.value, blue.value) >= _NEARLY_WHITE
        return bool(known) and (white or not alpha.value)


def _goes_on(
    stretch: Stretch, face: Face, word: str, left: float, right: float, baseline: float
) -> bool:
    line = stretch.line
    em = max(line.size, face.size)
    if face.turn != stretch.face.turn or face.inkless != stretch.face.inkless:
        return False
    if abs(baseline - line.baseline) > 0.6 * em or (face.size < 2) != (line.size < 2):
        return False
    if -em < left - line.right < _WIDE_GAP * em:
        return True
    # Right-to-left text runs backwards, and the numbers within it forwards.
    if left > line.left - em and right < line.right + em:
        return True
    return abs(line.left - right) < _WIDE_GAP * em and not word.isascii()


def _resize(line: Line, words: list[str], word: str, face: Face, baseline: float) -> str:
    """Raise small, high numbers, and keep the line's baseline that of its full-size text."""
    lift = (line.baseline - baseline) / max(line.size, face.size)
    if face.size < line.size:
        raised = lift > 0.15 and _NUMERIC.fullmatch(word.strip())
        return word.translate(RAISED) if raised else word
    if lift < -0.15 and _NUMERIC.fullmatch(words[-1].strip()):
        words[-1] = words[-1].translate(RAISED)
    line.size, line.baseline = face.size, baseline
    return word


def _finished(stretch: Stretch, words: list[str], faces: list[Face]) -> Stretch:
    line = stretch.line
    line.text = _mended("".join(words))
    line.bold = all(face.bold for face in faces if face.size == line.size)
    line.fixed_pitch = all(face.fixed_pitch for face in faces)
    if any(face.size != line.size for face in faces):
        sizes: Counter[float] = Counter()
        for word, face in zip(words, faces, strict=True):
            sizes[face.size] += len(word)
        line.size = sizes.most_common(1)[0][0]
    return stretch


def _mended(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = text.replace("\ufffe", "-").replace("\x02", "-")
    text = text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
    text = _LIGATURE.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    text = _ACCENT.sub(lambda found: found[0][1].replace("ı", "i") + _COMBINING[found[0][0]], text)
    return unicodedata.normalize("NFC", _UNMAPPED.sub("\ufffd", text))
