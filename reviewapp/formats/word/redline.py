"""Tracked changes, as Word writes them."""

from copy import deepcopy
from dataclasses import dataclass
from datetime import datetime

from reviewapp.formats.read.docx.names import W, child
from reviewapp.formats.read.safe_xml import Element
from reviewapp.formats.word.elements import AUTHOR, element, parent
from reviewapp.formats.word.package import Editable

INSERTIONS = (W + "ins", W + "moveTo")
# What belongs to one paragraph, run or cell, and must not pass to one modelled on it.
_OWN = [
    W + name
    for name in (
        "ins",
        "del",
        "moveFrom",
        "moveTo",
        "sectPr",
        "pageBreakBefore",
        "vMerge",
        "cellIns",
    )
] + [W + f"{kind}PrChange" for kind in ("r", "p", "tc")]


def like(node: Element | None, properties: str) -> Element:
    """A copy of a node's properties, such as "rPr", for a new one that should look the same."""
    found = child(node, properties)
    copy = element(properties) if found is None else deepcopy(found)
    for each in list(copy.iter(*_OWN)):
        parent(each).remove(each)
    return copy


@dataclass(frozen=True)
class Redline:
    package: Editable
    when: datetime

    def change(self, kind: str, *content: Element) -> Element:
        date = self.when.strftime("%Y-%m-%dT%H:%M:%SZ")
        return element(kind, *content, id=self.package.new_id(), author=AUTHOR, date=date)

    def delete(self, run: Element) -> Element:
        """Gives the deletion, which now holds the run."""
        deletion = self.change("del")
        run.addprevious(deletion)
        deletion.append(run)
        for text in run.iterchildren(W + "t"):
            text.tag = W + "delText"
        return deletion

    def insert(self, run: Element, beside: Element, *, before: bool = False) -> None:
        insertion = self.change("ins", run)
        (beside.addprevious if before else beside.addnext)(insertion)
        outer = parent(insertion)
        if outer.tag in INSERTIONS:
            # Insertions don't nest, so the earlier one is parted around this one.
            rest = list(insertion.itersiblings())
            outer.addnext(insertion)
            if rest:
                second = outer.makeelement(outer.tag, dict(outer.attrib))
                second.set(W + "id", str(self.package.new_id()))
                insertion.addnext(second)
                second.extend(rest)

    def mark_paragraph(self, paragraph: Element, kind: str) -> None:
        """Its end is inserted or deleted: "ins" or "del"."""
        if (properties := child(paragraph, "pPr")) is None:
            paragraph.insert(0, properties := element("pPr"))
        if child(properties, "sectPr") is not None:
            return  # Deleting it would take the section's page layout with it.
        if (ending := child(properties, "rPr")) is None:
            at = len(properties) - (child(properties, "pPrChange") is not None)
            properties.insert(at, ending := element("rPr"))
        if child(ending, kind) is None:
            ending.insert(int(child(ending, "ins") is not None), self.change(kind))

    def mark_row(self, row: Element, kind: str) -> None:
        if (properties := child(row, "trPr")) is None:
            row.insert(int(child(row, "tblPrEx") is not None), properties := element("trPr"))
        at = len(properties) - (child(properties, "trPrChange") is not None)
        properties.insert(at, self.change(kind))
