"""The comments in a Word file, and which of them are Stet's own.

Word and LibreOffice renumber comments and may drop their authors, but keep their text. So each of
Stet's ends in a line that names the document, the finding and the passage.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from reviewapp.core.claims import Span
from reviewapp.formats.read.docx.names import W
from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.word.elements import around
from reviewapp.formats.word.package import Editable
from reviewapp.formats.word.places import Traced

_W14 = "{http://schemas.microsoft.com/office/word/2010/wordml}"
_W15 = "{http://schemas.microsoft.com/office/word/2012/wordml}"
_START, _END, _REFERENCE = MARKS = tuple(
    W + name for name in ("commentRangeStart", "commentRangeEnd", "commentReference")
)
_SHOWN = {W + "br": "\n", W + "cr": "\n", W + "tab": " ", W + "noBreakHyphen": "-"}


def signature(tag: str, finding: int, passage: int) -> str:
    """`passage` counts from one. It is zero for a comment that is not on the passage's words."""
    return f"[Stet {tag}/{finding}/{passage}]"


@dataclass
class Comment:
    node: Element
    author: str
    text: str
    span: Span | None = None
    is_done: bool = False
    replies: "list[Comment]" = field(default_factory=list)
    finding: int | None = None  # Set in Stet's own, where `text` is only what someone added.
    passage: int = 0

    @property
    def key(self) -> str:
        return self.node.get(W + "id", "")

    @property
    def thread_key(self) -> str | None:
        """What replies know it by."""
        return next((p.get(_W14 + "paraId") for p in self.node.findall(W + "p")[::-1]), None)


def threads(package: Editable, tag: str, text: str | None = None) -> list[Comment]:
    """Each comment that is not a reply. With `text`, spans are given as offsets into it."""
    nodes = [node for part in package.parts("comments") for node in part.findall(W + "comment")]
    comments = {each.key: each for each in (_comment(node, tag) for node in nodes)}
    if not comments:
        return []
    traced = Traced(package, text or "")
    ranges = dict(_ranges(package, traced))
    for key, (_, first, last) in ranges.items():
        if text is not None and key in comments and first is not None and last is not None:
            comments[key].span = traced.span(first, last)
    if (extended := package.part("commentsExtended")) is not None:
        parents = _declared_parents(comments, extended)
    else:
        parents = _neighbours(comments, ranges)
    roots: dict[str, Comment] = {}
    for key, comment in comments.items():
        root = roots.get(parents.get(key, "")) if comment.finding is None else None
        roots[key] = root or comment
        if root:
            root.replies.append(comment)
    return [comment for key, comment in comments.items() if roots[key] is comment]


def _comment(node: Element, tag: str) -> Comment:
    text = "\n".join(
        "".join(
            _SHOWN.get(str(n.tag), n.text or "")
            for n in paragraph.iterfind(f".//{W}r/*")
            if n.tag in (W + "t", *_SHOWN)
        )
        for paragraph in node.iter(W + "p")
    )
    comment = Comment(node, node.get(W + "author", "").strip(), text.strip())
    pattern = rf"^\[Stet {re.escape(tag)}/([0-9]{{1,9}})/([0-9]{{1,9}})\]"
    if signed := list(re.finditer(pattern, text, re.M)):
        comment.finding, comment.passage = int(signed[-1][1]), int(signed[-1][2])
        comment.text = text[signed[-1].end() :].strip()
    return comment


_Range = tuple[tuple[int, bool, int], Element | None, Element | None]


def _ranges(package: Editable, traced: Traced) -> Iterator[tuple[str, _Range]]:
    """For each comment: the point at which it ends, and its first and last text."""
    for number, story in enumerate(package.stories):
        # A text box lies within a paragraph, but is no part of a range that passes over it.
        seen: dict[bool, list[Element]] = {False: [], True: []}
        starts: dict[str, int] = {}
        ended = set()
        for node in story.iter(W + "t", *MARKS):
            boxed, key = around(node, "txbxContent") is not None, node.get(W + "id", "")
            texts = seen[boxed]
            if node in traced.offsets:
                texts.append(node)
            elif node.tag == _START:
                starts.setdefault(key, len(texts))
            elif node.tag in (_END, _REFERENCE) and key not in ended:
                ended.add(key)
                start, point = starts.get(key, len(texts)), (number, boxed, len(texts))
                yield (
                    key,
                    (point, texts[start], texts[-1]) if start < len(texts) else (point, None, None),
                )


def _declared_parents(comments: dict[str, Comment], extended: Element) -> dict[str, str]:
    known = {each.thread_key: each for each in comments.values() if each.thread_key}
    parents = {}
    for entry in extended:
        if comment := known.get(entry.get(_W15 + "paraId", "")):
            comment.is_done = entry.get(_W15 + "done") in ("1", "true")
            if answered := known.get(entry.get(_W15 + "paraIdParent", "")):
                parents[comment.key] = answered.key
    return parents


def _neighbours(comments: dict[str, Comment], ranges: dict[str, _Range]) -> dict[str, str]:
    """Older programs record no threads: a reply is a comment at the very spot of the one before."""
    parents: dict[str, str] = {}
    last: dict[tuple[int, bool, int], str] = {}
    for key, comment in comments.items():
        if key not in ranges:
            continue
        point, first, _ = ranges[key]
        if comment.finding is not None:
            last[point] = key
        elif point in last and first in (None, ranges[last[point]][1]):
            parents[key] = last[point]
    return parents
