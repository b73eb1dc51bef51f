"""Findings as comments in a Word file."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import chain

from reviewapp.core.claims import Passage
from reviewapp.core.markup import HIDDEN, unmarked
from reviewapp.core.wording import spaced
from reviewapp.formats.read.docx.names import W, child
from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.word import threads
from reviewapp.formats.word.elements import AUTHOR, around, element, parent, remove, run
from reviewapp.formats.word.package import Editable
from reviewapp.formats.word.places import Cut, Place, Traced
from reviewapp.formats.word.redline import INSERTIONS

# Characters. Enough to find the words by, in a balloon that still fits the margin.
_QUOTED = 300
_PICKERS = ("dropDownList", "comboBox", "date")
_ABOUT_THREADS = ("commentsExtended", "commentsIds")


@dataclass(frozen=True)
class Remark:
    finding: int
    heading: str
    title: str
    why: str
    passages: tuple[Passage, ...]


@dataclass(frozen=True)
class _Balloon:
    remark: Remark
    passage: int  # As in `threads.signature`.
    places: list[Place]
    notes: tuple[str, ...] = ()


def clear(package: Editable, tag: str, headings: Mapping[int, str]) -> None:
    """Take out Stet's comments from an earlier download. One that was answered keeps its thread."""
    gone, forgotten = set(), set()
    for comment in threads.threads(package, tag):
        if comment.finding is None:
            continue
        if comment.replies or comment.text:
            if (last := comment.node.findall(W + "p")[-1:]) and comment.finding in headings:
                signed = threads.signature(tag, comment.finding, 0)
                lines = f"Earlier discussion of {headings[comment.finding]}", signed, comment.text
                # Replies know a comment by its last paragraph, so that one stays.
                last[0][:] = [run("\n".join(lines).strip())]
                comment.node[:] = last
        else:
            gone.add(comment.key)
            forgotten.add(comment.thread_key)
            remove(comment.node)
    for mark in [mark for story in package.stories for mark in story.iter(*threads.MARKS)]:
        if mark.get(W + "id") in gone:
            remove(mark)
    for entry in [e for kind in _ABOUT_THREADS for part in package.parts(kind) for e in part]:
        if any(str(k).endswith("}paraId") and v in forgotten for k, v in entry.items()):
            remove(entry)


def add(package: Editable, text: str, remarks: Sequence[Remark], tag: str, when: datetime) -> None:
    """The remarks' passages are spans of `text`."""
    traced = Traced(package, text)
    cited = package.document.iter(W + "footnoteReference", W + "endnoteReference")
    citations = {(str(each.tag), each.get(W + "id")): each for each in cited}
    balloons = [each for remark in remarks for each in _balloons(remark, traced, citations)]
    cut = Cut(package, (_whole(each.places) for each in balloons))
    tops: list[Element] = []
    for balloon in balloons:
        key = package.new_id()
        package.ensure("comments").append(_comment(balloon, key, tag, when))
        start, end = element("commentRangeStart", id=key), element("commentRangeEnd", id=key)
        reference = element("r", element("commentReference", id=key))
        if not balloon.places:
            tops += start, end, reference
            continue
        first, last = (_outermost(cut.run(balloon.places[n])) for n in (0, -1))
        first.addprevious(start)
        last.addnext(end)
        if around(end, "p") is None:
            _open_with(_free_paragraph(package.document, end), [reference])
        else:
            # Within a tracked insertion, rejecting that would take the comment with it.
            (parent(end) if parent(end).tag in INSERTIONS else end).addnext(reference)
    if tops:
        _open_with(_free_paragraph(package.document), tops)


def _balloons(
    remark: Remark, traced: Traced, citations: Mapping[tuple[str, str | None], Element]
) -> Iterator[_Balloon]:
    total, lost = len(remark.passages), []
    for number, passage in enumerate(remark.passages, 1):
        places = traced.places(passage.span) if passage.span else []
        quote = spaced(unmarked(passage.text).replace(HIDDEN, ""))
        quote = quote if len(quote) <= _QUOTED else quote[:_QUOTED] + "…"
        which = (f"Passage {number} of {total}.",) if total > 1 else ()
        if not places:
            lost.append(f"{'About' if passage.span else 'No longer in the text'}: “{quote}”")
            continue
        # A range can't run from the body into a note or a box.
        story = _story(places[0].node)
        within = {node: _story(node) is story for node in {place.node for place in places}}
        places = [place for place in places if within[place.node]]
        note = next(places[0].node.iterancestors(W + "footnote", W + "endnote"), None)
        if story is None and any(map(_is_picker, places[0].node.iterancestors())):
            yield _Balloon(remark, 0, places, (*which, f"In the form field: “{quote}”"))
        elif story is None:
            yield _Balloon(remark, number, places, which)
        elif note is None:
            yield _Balloon(remark, 0, places, (*which, f"In the text box: “{quote}”"))
        else:
            # LibreOffice 7.4 refuses a whole file that has a comment within a footnote.
            mark = citations.get((str(note.tag) + "Reference", note.get(W + "id")))
            on = [] if mark is None else [Place(mark, 0)]
            yield _Balloon(remark, 0, on, (*which, f"In the note: “{quote}”"))
    if lost or not total:
        yield _Balloon(remark, 0, [], tuple(lost) or ("About the document as a whole.",))


def _whole(places: list[Place]) -> list[Place]:
    """The first and last text of a range with its spaces, so that only the ends are cut."""
    ends = [[p.at for p in places if p.node is end.node] for end in (*places[:1], *places[-1:])]
    nodes = [end.node for end in (*places[:1], *places[-1:])]
    return [
        Place(n, at)
        for n, ats in zip(nodes, ends, strict=True)
        for at in range(ats[0], ats[-1] + 1)
    ]


def _story(node: Element) -> Element | None:
    return next(node.iterancestors(W + "txbxContent", W + "footnote", W + "endnote"), None)


def _outermost(inner: Element) -> Element:
    """No comment can stand in a text box or a drop-down, so it goes around the whole of one."""
    holders = (e for e in inner.iterancestors() if e.tag == W + "r" or _is_picker(e))
    return [inner, *holders][-1]


def _is_picker(node: Element) -> bool:
    return node.tag == W + "sdt" and any(
        child(child(node, "sdtPr"), k) is not None for k in _PICKERS
    )


def _free_paragraph(document: Element, after: Element | None = None) -> Element:
    """The next paragraph that can hold a comment's mark, or failing that the first."""
    following = () if after is None else (p for e in after.itersiblings() for p in e.iter(W + "p"))
    free = (p for p in chain(following, document.iter(W + "p")) if _outermost(p) is p)
    if (found := next(free, None)) is None:
        document[-1].insert(0, found := element("p"))
    return found


def _open_with(paragraph: Element, content: list[Element]) -> None:
    at = int(child(paragraph, "pPr") is not None)
    paragraph[at:at] = content


def _comment(balloon: _Balloon, key: int, tag: str, when: datetime) -> Element:
    remark = balloon.remark
    small = element("rPr", element("color", val="767676"), element("sz", val=14))
    lines = (remark.title, *remark.why.splitlines(), *balloon.notes)
    return element(
        "comment",
        element(
            "p",
            element("r", element("annotationRef")),
            run(remark.heading, element("rPr", element("b"))),
        ),
        *(element("p", run(line)) for line in lines if line.strip()),
        element("p", run(threads.signature(tag, remark.finding, balloon.passage), small)),
        id=key,
        author=AUTHOR,
        date=when.strftime("%Y-%m-%dT%H:%M:%SZ"),
        initials="S",
    )
