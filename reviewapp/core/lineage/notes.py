"""The evidence for a label, in a writer's words."""

from reviewapp.core.lineage.bearing import Bearing
from reviewapp.core.lineage.comparison import Comparison
from reviewapp.core.lineage.terms import terms
from reviewapp.core.wording import spaced

# Long enough to recognise the words, short enough for one line under a finding.
_LONGEST = 70


def excerpt(text: str) -> str:
    plain = spaced(text).strip("#|*-.,;: ") or text.strip()
    return f"“{plain if len(plain) <= _LONGEST else plain[: _LONGEST - 1].rstrip() + '…'}”"


def describe(bearing: Bearing, edits: Comparison, *, backwards: bool = False) -> str:
    """`backwards` means that the comparison runs from the later revision to the earlier."""
    edit = bearing.difference
    before, after = edit.here_text, edit.there_text
    address = edits.there.address(edit.there[0])
    if backwards:
        before, after, address = after, before, edits.here.address(edit.here[0])
    where = f" under {address.rstrip('.')}" if address and not after.startswith("#") else ""
    if not before.strip():
        return f"Your edit added {excerpt(after)}{where}."
    if not after.strip():
        return f"Your edit removed {excerpt(before)}{where}."
    if bearing.moved and before.split()[1:] == after.split()[1:]:
        return f"Your edit moved {excerpt(after)}{where}."
    before, after = _differing(before.split(), after.split())
    return f"Your edit changed {excerpt(before)} to {excerpt(after)}{where}."


def _differing(a: list[str], b: list[str]) -> tuple[str, str]:
    """The words that differ, with a neighbour where they would mean little alone."""
    start = _shared(a, b)
    end = _shared(a[start:][::-1], b[start:][::-1])
    shortest = min(len(a), len(b)) - start - end
    if shortest == 0:
        start, end = max(0, start - 1), max(0, end - 1)
    elif shortest == 1 and end and a[start][-1].isdigit() and terms(a[start + 1]):
        end -= 1
    return " ".join(a[start : len(a) - end]), " ".join(b[start : len(b) - end])


def _shared(a: list[str], b: list[str]) -> int:
    pairs = enumerate(zip(a, b, strict=False))
    return next((at for at, (x, y) in pairs if x != y), min(len(a), len(b)))
