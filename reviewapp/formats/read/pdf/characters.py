"""What PDFium knows about one character of a page."""

import ctypes
import math
import re
from collections import deque
from functools import lru_cache
from itertools import repeat
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

_BOLD = re.compile(rb"bold|black|heavy|demi|medi(?!um)|(?:cm|sf|ec)(?:ss)?bx|cmb\d", re.I)
_FIXED_PITCH = re.compile(rb"mono(?!type)|courier|consol|menlo|(?:cm|sf|ec)(?:sl)?tt", re.I)
_NEARLY_WHITE = 245
_FONT_NAME_BYTES = 128
# A bitmap font keeps its scale to itself. Text is usually about this size.
_ASSUMED_SIZE = 10


def _unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """Checking the arguments takes longer than the call, and these are made for every word."""
    bare: Any = ctypes.cast(function, ctypes.PYFUNCTYPE(result))
    bare.argtypes = None
    return bare


_get_object = _unchecked(pdfium.FPDFText_GetTextObject, ctypes.c_void_p)
_get_origin = _unchecked(pdfium.FPDFText_GetCharOrigin)
_get_loose_box = _unchecked(pdfium.FPDFText_GetLooseCharBox)
_get_box = _unchecked(pdfium.FPDFText_GetCharBox)
_get_matrix = _unchecked(pdfium.FPDFText_GetMatrix)
_get_font = _unchecked(pdfium.FPDFText_GetFontInfo, ctypes.c_ulong)
_get_size = _unchecked(pdfium.FPDFText_GetFontSize, ctypes.c_double)
_get_colour = _unchecked(pdfium.FPDFText_GetFillColor)
_get_mode = _unchecked(pdfium.FPDFTextObj_GetTextRenderMode)


class Face(NamedTuple):
    size: float
    bold: bool
    fixed_pitch: bool
    turn: int | None
    """Quarter turns anticlockwise, or None for a slant."""
    inkless: bool
    """White or unpainted, so it shows only if something lies behind it."""


class Characters:
    """Places are in the page's own coordinates."""

    def __init__(self, text_page: Any) -> None:
        self._page = text_page
        self._handle = ctypes.cast(text_page, ctypes.c_void_p)
        self._faces: dict[int | None, Face] = {}
        self._doubles, self._floats = (ctypes.c_double * 4)(), (ctypes.c_float * 6)()
        self._colour, self._name = (ctypes.c_uint * 4)(), (ctypes.c_char * _FONT_NAME_BYTES)()
        self._to_doubles, self._to_colour = _places(self._doubles), _places(self._colour)
        self._to_point, self._to_floats = self._to_doubles[:2], ctypes.byref(self._floats)

    def text(self) -> str:
        """One character for each of PDFium's indexes."""
        count = max(pdfium.FPDFText_CountChars(self._page), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = pdfium.FPDFText_GetText(self._page, 0, count, units)
        text = bytes(units)[: 2 * max(written - 1, 0)].decode("utf-16-le", "replace")
        if len(text) == count:
            return text
        codes = (pdfium.FPDFText_GetUnicode(self._page, index) for index in range(count))
        return "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)

    def reach(self, first: int, last: int) -> tuple[float, float, float]:
        """The origin of the first character, and the right edge of the last."""
        _get_origin(self._handle, first, *self._to_point)
        _get_loose_box(self._handle, last, self._to_floats)
        return self._doubles[0], self._doubles[1], self._floats[2]

    def unbroken(self, spans: list[tuple[int, int]]) -> list[bool]:
        """For each word but the first, whether it follows the last in its face, a space away.

        Asked for a whole page at once, because a loop in Python costs more than the calls do.
        """
        count, page = len(spans), repeat(self._handle)
        starts, lasts = [start for start, _ in spans], [end - 1 for _, end in spans]
        slots = _slots(1 << count.bit_length())
        deque(map(_get_origin, page, starts, slots.to_xs, slots.to_ys), maxlen=0)
        deque(map(_get_loose_box, page, lasts, slots.to_boxes), maxlen=0)
        addresses = list(map(_get_object, page, starts))
        for address, start in dict(zip(addresses, starts, strict=True)).items():
            self._faces[address] = self._read_face(start, address)
        faces = list(map(self._faces.__getitem__, addresses))
        ys, rights = slots.ys[:count], slots.boxes[2 : 4 * count : 4]
        pairs = zip(faces, faces[1:], ys, ys[1:], rights, slots.xs[1:count], strict=False)
        return [
            face is following and y == next_y and face.turn == 0 and 0 < x - right < face.size / 2
            for face, following, y, next_y, right, x in pairs
        ]

    def corners(self, index: int) -> list[tuple[float, float]]:
        _get_loose_box(self._handle, index, self._to_floats)
        left, top, right, bottom = self._floats[:4]
        return [(left, bottom), (right, top)]

    def lowest_ink(self, index: int) -> float:
        _get_box(self._handle, index, *self._to_doubles)
        return float(self._doubles[2])

    def face(self, index: int) -> Face:
        address = _get_object(self._handle, index)
        if (face := self._faces.get(address)) is None:
            face = self._faces[address] = self._read_face(index, address)
        return face

    def _read_face(self, index: int, address: int | None) -> Face:
        handle = self._handle
        self._name.value = b""
        _get_font(handle, index, self._name, ctypes.c_ulong(_FONT_NAME_BYTES), None)
        _get_matrix(handle, index, self._to_floats)
        inkless = _get_mode(ctypes.c_void_p(address)) == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
        if not inkless and _get_colour(handle, index, *self._to_colour):
            red, green, blue, alpha = self._colour[:]
            inkless = not alpha or min(red, green, blue) >= _NEARLY_WHITE
        return _face(self._name.value, _get_size(handle, index), inkless, *self._floats[:4])


class _Slots:
    """Room for PDFium's answers about this many words."""

    def __init__(self, count: int) -> None:
        self.xs, self.ys = (ctypes.c_double * count)(), (ctypes.c_double * count)()
        self.boxes = (ctypes.c_float * (4 * count))()
        self.to_xs, self.to_ys = _places(self.xs), _places(self.ys)
        self.to_boxes = _places(self.boxes, 4)


# Pages share them, which is safe because only one thread at a time may use PDFium.
_slots = lru_cache(maxsize=8)(_Slots)


def _places(array: Any, every: int = 1) -> tuple[Any, ...]:
    step = ctypes.sizeof(array) // len(array)
    return tuple(ctypes.byref(array, step * index) for index in range(0, len(array), every))


@lru_cache(maxsize=1024)
def _face(font: bytes, size: float, inkless: bool, a: float, b: float, c: float, d: float) -> Face:
    quarters = math.atan2(b * size, a * size) / (math.pi / 2)
    size = abs(size) * math.hypot(c, d)
    if not math.isfinite(size + quarters):
        return Face(0, False, False, None, False)
    if not font and size < 2:
        size = _ASSUMED_SIZE
    turn = round(quarters) % 4 if abs(quarters - round(quarters)) < 0.1 else None
    bold, fixed_pitch = bool(_BOLD.search(font)), bool(_FIXED_PITCH.search(font))
    return Face(round(size, 1), bold, fixed_pitch, turn, inkless)
