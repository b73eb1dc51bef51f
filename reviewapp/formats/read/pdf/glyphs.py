"""From PDFium's characters to lines. It is asked little, since each call is costly."""

import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import Any

from reviewapp.formats.read.blocks import RAISED
from reviewapp.formats.read.pdf.characters import Characters, Face
from reviewapp.formats.read.pdf.lines import RIGHT_TO_LEFT, Line

# PDFium gives a line-end hyphen as one of these two, with no line break after it.
_WORD = re.compile("[^\\s\u200b\ufffe\x02]+[\ufffe\x02]?|[\ufffe\x02]")
# Digits may be raised, right-to-left text runs backwards, and only one plain space joins words.
_NOT_PLAIN = re.compile(
    "(?=[^a-z ]| \\s)"  # Passes quickly over most of the text.
    "(?:[0-9\ufffe\x02\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]+|(?P<gap>\\s\\s+|[^\\S ]|\u200b))"
)
_DIGITS = re.compile("[0-9]+")
_NUMERIC = re.compile("[-+−]?[0-9,]*")
_LIGATURE = re.compile("[\ufb00-\ufb06\u2f00-\u2fd5]")
# TeX's bitmap fonts name no letters, but its two encodings keep the ligatures in known places.
_TEX_LIGATURES = dict(zip("\x0b\x0c\x0e\x0f\x1b\x1c\x1d\x1e\x1f", "ﬀﬁﬃﬄﬀﬁﬂﬃﬄ", strict=True))
_TEX_LIGATURE = re.compile("[\x0b\x0c\x0e\x0f\x1b-\x1f](?:(?=[a-z]{2})|(?<=[A-Za-z][a-z].))")
_UNMAPPED = re.compile("[\x00-\x1f\x80-\x9f]")
# Older TeX draws an accent and its letter apart. Only these letters, or "don´t" would gain one.
_ACCENT = re.compile("[¨´ˆ˜][aeiouıAEIOU]|˜[nN]|¸[cC]|ˇ[cszreCSZ]")
_COMBINING = dict(zip("¨´ˆ˜¸ˇ", "\u0308\u0301\u0302\u0303\u0327\u030c", strict=True))
# In ems. Columns and cells are about one apart. A loose line's pieces are put together later.
_WIDE_GAP = 0.8
# In ems. Narrower than any space, wider than kerning.
_TOUCHING = 0.12
# Bounds the work on a page that is one unbroken run of digits.
_LONGEST_WORD = 200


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
        self._number = page_number
        self._characters = Characters(text_page)
        self._text = _TEX_LIGATURE.sub(
            lambda code: _TEX_LIGATURES[code[0]], self._characters.text()
        )

    def stretches(self) -> Iterator[Stretch]:
        """In the order in which the page draws them."""
        words: list[str] = []
        faces: list[Face] = []
        current = None
        for start, end, face, numeric in self._words():
            word = self._text[start:end]
            left, right, baseline = self._place(word, start, face)
            if numeric and face.turn == 0:
                word = self._with_superior_figures(word, start, baseline, face.size)
            if current and _goes_on(current, face, word, left, right, baseline):
                line = current.line
                between = self._text[current.last + 1 : start]
                if " " in between or (between and abs(left - line.right) > _TOUCHING * line.size):
                    word = " " + word
                if face.size != line.size:
                    word = _resize(line, words, word, face, baseline)
                if right > line.right:
                    line.right = right
                if left < line.left:
                    line.left = left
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
        corners = self._characters.corners(stretch.first) + self._characters.corners(stretch.last)
        xs, ys = zip(*corners, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def _words(self) -> Iterator[tuple[int, int, Face, bool]]:
        """Each with whether it may hold digits."""
        face_at = self._characters.face
        for start, end in self._phrases():
            if not _DIGITS.search(self._text, start, end):
                yield start, end, face_at(start), False
                continue
            # A raised number is set in a face of its own, hard against its word.
            for face, group in groupby(range(start, end), face_at):
                indexes = list(group)
                yield indexes[0], indexes[-1] + 1, face, True

    def _phrases(self) -> Iterator[tuple[int, int]]:
        """Words, with those that plainly run on taken as one. Most lines are one such phrase."""
        spans = list(map(re.Match.span, _WORD.finditer(self._text)))
        if not spans:
            return
        breaks = {n for n, joined in enumerate(self._characters.unbroken(spans), 1) if not joined}
        starts = [start for start, _ in spans]
        for odd in _NOT_PLAIN.finditer(self._text):
            following = bisect_right(starts, odd.start())
            breaks.update((following,) if odd["gap"] else (following - 1, following))
        edges = sorted(breaks - {-1} | {0, len(spans)})
        for first, after in pairwise(edges):
            yield spans[first][0], spans[after - 1][1]

    def _place(self, word: str, start: int, face: Face) -> tuple[float, float, float]:
        last = start + len(word) - 1
        x, y, right = self._characters.reach(start, last)
        if face.turn == 0 and (word.isascii() or not RIGHT_TO_LEFT.search(word)):
            return x, right, -y
        corners = self._characters.corners(start) + self._characters.corners(last)
        edges = [turned(*corner, face.turn)[0] for corner in corners]
        return min(edges), max(edges), turned(x, y, face.turn)[1]

    def _with_superior_figures(self, word: str, start: int, baseline: float, size: float) -> str:
        """Some fonts have raised digits of their own, which claim the text's size and baseline."""
        for digits in _DIGITS.finditer(word[:_LONGEST_WORD]):
            for index in reversed(range(*digits.span())):
                if (
                    not 0.2
                    < (self._characters.lowest_ink(start + index) + baseline) / (size or 1)
                    < 0.6
                ):
                    break
                word = word[:index] + word[index].translate(RAISED) + word[index + 1 :]
        return word


def _goes_on(
    stretch: Stretch, face: Face, word: str, left: float, right: float, baseline: float
) -> bool:
    line = stretch.line
    if face is stretch.face and baseline == line.baseline and 0 < left - line.right < face.size / 2:
        return True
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
    if len(faces) == 1 and not faces[0].fixed_pitch:
        line.bold = faces[0].bold
        return stretch
    used = set(faces)
    line.bold = all(face.bold for face in used if face.size == line.size)
    line.fixed_pitch = all(face.fixed_pitch for face in used)
    if line.fixed_pitch and line.text == "o":
        # Word's second-level bullet is this letter in Courier.
        line.text = "◦"
    if any(face.size != line.size for face in used):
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
