"""Two wordings of a passage, compared word by word for a reader."""

import re
from enum import StrEnum

from diff_match_patch import diff_match_patch


class Op(StrEnum):
    EQUAL = "equal"
    DELETE = "delete"
    INSERT = "insert"


def word_diff(before: str, after: str) -> tuple[tuple[Op, str], ...]:
    codes: dict[str, str] = {}
    a, b = (
        "".join(codes.setdefault(w, chr(len(codes))) for w in re.findall(r"\w+|\s+|.", text))
        for text in (before, after)
    )
    differ = diff_match_patch()
    differ.Diff_Timeout = 0
    words, ops = list(codes), {0: Op.EQUAL, -1: Op.DELETE, 1: Op.INSERT}
    return tuple(
        (ops[op], "".join(words[ord(c)] for c in run)) for op, run in differ.diff_main(a, b, False)
    )
