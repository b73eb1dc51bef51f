"""Gaps and repeats in the numbers of sections, clauses, list items, tables and figures."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from reviewapp.core.checks.values import Fault, keyed
from reviewapp.core.claims import Span
from reviewapp.core.numbering import ATTACHMENTS, CAPTIONED, KIND_WORD, arabic, kind_of, steps
from reviewapp.core.outline import Outline, Part
from reviewapp.core.outline_lines import Form

# Cuts leave small gaps. A longer jump is an extract, or a number that is no part of the series.
_LONGEST_JUMP = 4
# Many lists leave out I or J, which look alike.
_OFTEN_SKIPPED = ((8, 10), (9, 11))
_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_CAPTION = rf"(?m)^ *+({KIND_WORD}) {{1,4}}(\d{{1,3}}) {{0,4}}(?:[:.](?!\d)|[-–—] )([^\n]{{0,200}})"
_CONTINUED = r"(?i)\bcont(?:inued|['’]?d|\.|inuación)|fortsetzung|\bsuite\b"


@dataclass(frozen=True)
class _Step:
    label: str
    value: int
    span: Span
    # Its kind and depth, which renumbering leaves alone.
    level: str
    may_restart: bool


def sequences(outline: Outline) -> Iterator[Fault]:
    for series in (*_parts(outline), *_captions(outline)):
        counting = series[0].value <= 1
        for before, step in pairwise(series):
            key = keyed(step.level, _opening(step, outline))
            jump = step.value - before.value
            if step.value <= 1 and (jump or step.may_restart):
                counting = True
            elif counting and jump == 0:
                why = f"Two parts in a row are numbered {step.label}. Renumber them."
                yield Fault(key, f"{step.label} is used twice", why, step.span)
            elif not 0 < jump <= _LONGEST_JUMP:
                counting = False
            elif counting and jump > 1 and not _is_bridged(before, step, outline):
                title = f"Numbering jumps from {before.label} to {step.label}"
                why = f"{step.label} follows {before.label}. Restore what is missing, or renumber."
                yield Fault(key, title, why, step.span)


def _opening(step: _Step, outline: Outline) -> str:
    """The first long words of a part, which it keeps when it is renumbered."""
    line = outline.plain[step.span[0] : step.span[0] + 80].partition("\n")[0]
    return " ".join(re.findall(r"[^\W\d_]{4,}", line.casefold())[:2])


def _is_bridged(before: _Step, step: _Step, outline: Outline) -> bool:
    """Whether the next number is there after all, in a form that the outline does not read."""
    value, stem = before.value + 1, before.label.rpartition(".")[0]
    if "letters" in step.level:
        if (before.value, step.value) in _OFTEN_SKIPPED:
            return True
        number = chr(ord("a") + value - 1)
    elif "roman" in step.level:
        number = "x" * (value // 10) + _ROMAN_UNITS[value % 10]
    else:
        number = (re.escape(stem.split()[-1] + ".") if stem.strip() else "") + f"0?{value}"
    between = outline.plain[before.span[0] : step.span[0]]
    opens = rf"(?im)(?:^|  |[.:;] )(?:\w{{2,12}} |§ ?)?\(?{number}(?:\)|[.:] | +(?-i:[^a-z]))"
    return bool(re.search(rf"{opens}|\({number}\)", between))


def _parts(outline: Outline) -> list[list[_Step]]:
    series: dict[Hashable, list[_Step]] = defaultdict(list)
    for part in (part for part in outline.parts if part.number):
        *stem, last = steps(part.number)
        kind = kind_of(part.word)
        around = outline.attachment_at(part.start) if stem else part.parent
        place = (around, kind, *stem, None if stem else part.form, part.number.islower())
        letters = series.get((*place, "letters"))
        style, value = _counted(last, letters[-1].value if letters else None)
        if style and kind not in CAPTIONED:
            level = f"{kind if kind in ATTACHMENTS else 'part'} {style} {len(stem) + 1}"
            label = f"{part.word} {part.number}".strip()
            restarts = not stem and (part.form is Form.ITEM or not part.title)
            series[*place, style].append(_Step(label, value, _line(part, outline), level, restarts))
    return list(series.values())


def _counted(step: str, last_letter: int | None) -> tuple[str, int]:
    if step.isdecimal():
        return "digits", int(step)
    letter = ord(step) - ord("A") + 1 if len(step) == 1 else 0
    roman = arabic(step)
    if letter and (roman == step or (last_letter and 0 <= letter - last_letter <= 2)):
        return "letters", letter
    return ("roman", int(roman)) if roman.isdecimal() else ("", 0)


def _line(part: Part, outline: Outline) -> Span:
    line = outline.text[part.start : part.start + 80].partition("\n")[0]
    words = line if len(line) < 80 else line.rpartition(" ")[0].rstrip() or line
    return part.start + len(words) - len(words.lstrip("# \t")), part.start + len(words.rstrip())


def _captions(outline: Outline) -> list[list[_Step]]:
    series: dict[str, list[_Step]] = defaultdict(list)
    for match in re.finditer(_CAPTION, outline.plain):
        kind = kind_of(match[1])
        if kind in CAPTIONED and not re.search(_CONTINUED, match[3]):
            span = (match.start(1), match.end(2))
            series[kind].append(_Step(f"{match[1]} {match[2]}", int(match[2]), span, kind, False))
    return list(series.values())
