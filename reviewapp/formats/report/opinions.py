"""Independence, the estimate and control runs in words. Older reports lack these fields."""

from collections.abc import Iterator

from reviewapp.core.independence import Rung
from reviewapp.core.wording import listed, shortened
from reviewapp.formats.report.blocks import Line, line, strong
from reviewapp.formats.report.phrases import Data, reviewer


def independence(report: Data) -> Iterator[Line]:
    looks = (look for each in report["passes"] for look in each["looks"] if look["sound"])
    rungs = {reviewer(look): Rung(look["rung"]) for look in looks if look.get("rung")}
    if not rungs:
        return
    if not report["drafted_by"]:
        yield line("Unknown: nobody recorded who or what drafted the document.")
        return
    if all(each.is_self_review for each in rungs.values()):
        is_sure = set(rungs.values()) == {Rung.SAME_MODEL}
        yield line(strong("This was self-review." if is_sure else "This may be self-review."))
    for rung in Rung:
        if names := [name for name, each in rungs.items() if each is rung]:
            yield line(f"{rung.label}: {listed(names, len(names))}. {rung.meaning}")


def how_much_is_left(report: Data) -> Iterator[Line]:
    if left := report.get("unseen"):
        yield line(f"{left['text']} {left['advice']}")


def controls(report: Data) -> Iterator[Line]:
    for each in report.get("controls", ()):
        yield line(f"Revision {each['revision']}: {each['summary']}")
        for news in each["news"]:
            if not news["taken_as"]:
                said = f" “{shortened(news['title'], 200)}” ({news['severity']})."
                yield line(strong("Not taken into the ledger, so not in the verdict:"), said)
