"""References that send the reader to one section for what is plainly another section's subject."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reviewapp.core.checks.patterns import folded, precedes
from reviewapp.core.checks.references import Reference
from reviewapp.core.checks.targets import Targets, name_key
from reviewapp.core.checks.values import Fault
from reviewapp.core.numbering import ATTACHMENTS, CAPTIONED
from reviewapp.core.outline import Outline, Part
from reviewapp.core.outline_lines import Form
from reviewapp.core.wording import spaced

_EMPTY = (
    "with from your this that what when about other general terms agreement information details "
    "section part und eine uber dans pour votre para sobre"
)
_POINTS = r"\b(?:in|under|see|at|im|unter|siehe|au|à l['’]|dans l[ae]|voir|en (?:el|la)|véase)"
_SAYS_WHAT = r" (?:for|on|about|covers|describes|explains|sets out|lists|deals with|regelt) "
# Further from the reference than this, words belong to another thought.
_NEAR_WORDS = 6
_NEARBY = 120
# Enough of a word to match its plural or its verb: "cancel" and "cancellation".
_STEM = 5


class Subjects:
    def __init__(self, outline: Outline, targets: Targets) -> None:
        self._outline, self._targets = outline, targets
        self._titled: dict[str, list[Part]] = defaultdict(list)
        self._mentions: dict[Part, set[str]] = defaultdict(set)
        parts = outline.parts
        for part in parts:
            if part.number and part.form is not Form.ITEM:
                for stem in _stems(part.title):
                    self._titled[stem].append(part)
        for at, part in enumerate(parts if self._titled else ()):
            end = parts[at + 1].start if at + 1 < len(parts) else None
            stems = _stems(outline.plain[part.start : end])
            for around in part.lineage():
                self._mentions[around] |= stems

    def misdirected(self, reference: Reference) -> Iterator[Fault]:
        """Only if the cited part never mentions the subject, and one other heading names it."""
        cited = self._targets.parts_for(reference)
        if len(cited) != 1 or reference.kind in ATTACHMENTS + CAPTIONED:
            return
        part, here = cited[0], self._outline.part_at(reference.span[0])
        own = set(here.lineage()) if here else set()
        near = self._words_near(reference)
        if not part.title or part.form is Form.ITEM or part in own:
            return
        if any(near & _stems(each.title) for each in part.lineage() if each.number):
            return
        named = {self._titled[stem][0] for stem in near if len(self._titled[stem]) == 1} - own
        right = [each for each in named if each.parent is part.parent and _is_named(each, near)]
        if len(right) == 1 and not _stems(right[0].title) & near & self._mentions[part]:
            label, title = spaced(f"{reference.word} {reference.number}"), right[0].title
            why = (
                f"The text cites {label}, which is “{part.title}” and does not mention this "
                f"subject. “{title}” is numbered {right[0].number}. Correct the number."
            )
            yield Fault(f"name {name_key(title)}", f"“{title}” is not {label}", why, reference.span)

    def _words_near(self, reference: Reference) -> set[str]:
        plain, (start, end) = self._outline.plain, reference.span
        if about := re.match(rf"{_SAYS_WHAT}([^.,;:()\n]+)", plain[end : end + _NEARBY]):
            return _stems(" ".join(about[1].split()[:_NEAR_WORDS]))
        if not (pointer := precedes(_POINTS, plain, start, 16)):
            return set()
        before = plain[max(0, start - _NEARBY) : pointer.start()].rstrip(" (,")
        return _stems(" ".join(re.split(r"[.,;:\n]", before)[-1].split()[-_NEAR_WORDS:]))


def _is_named(part: Part, near: set[str]) -> bool:
    """A heading such as "Fees and refunds" has two subjects, and either names it."""
    subjects = map(_stems, re.split(r",|&| (?:and|und|et|y) ", part.title))
    return any(each and each <= near for each in subjects)


def _stems(words: str) -> set[str]:
    found = set(re.findall(r"[^\W\d_]{4,}", folded(words))) - set(_EMPTY.split())
    return {word.removesuffix("s")[:_STEM] for word in found}
