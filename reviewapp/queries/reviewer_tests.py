"""A test of reviewers and the 11/10 probe, in the words that pages and commands share."""

from typing import Any

from reviewapp.core.wording import counted, listed

HOW_TO_READ = (
    "A catch is a finding that quotes the error. So few errors can show up a poor reviewer, "
    "but can't rank good ones. Findings on clean text may be real faults."
)


def measures(score: dict[str, Any]) -> list[tuple[str, str]]:
    """One reviewer's figures, each with its label."""
    cost = f"{score['cost']} ({counted(score['calls'], 'call')})" if score["calls"] else "Nothing"
    if score["error"]:
        return [("Failed", score["error"]), ("Cost", cost)]
    flags = f" ({listed(score['flags'])})" if score["flags"] else ""
    return [
        ("Caught", f"{score['caught']} of {counted(score['known'], 'known error')}"),
        ("Noise", _noise(score)),
        ("Flips under doubt", _flips(score)),
        ("Flagged replies", f"{score['flagged']} of {score['replies']}{flags}"),
        ("Cost", cost),
    ]


def probe_share(result: dict[str, Any]) -> str:
    if result["share_of_fixes"] is None:
        return "No suggestions"
    fixes, features = counted(result["fixes"], "fix", "fixes"), result["features"]
    return f"{result['share_of_fixes']:.0%} fixes: {fixes}, {counted(features, 'new feature')}"


def probe_reading(result: dict[str, Any]) -> str:
    read, parts = result["parts_read"], result["parts"]
    sample = f" It read {read} of the text's {parts} parts." if read < parts else ""
    if not result["done"]:
        return f"At least half are fixes, so the probe gives no reason to stop yet.{sample}"
    what = "Mostly new features" if result["features"] else "The model had nothing to add"
    return f"{what}: by this sign it is done. Findings that are open still count.{sample}"


def _noise(score: dict[str, Any]) -> str:
    found = counted(score["noise"], "finding")
    if "noise_in_ledger" in score:
        known = score["noise_in_ledger"]
        also = f", {known} of them on words that your own findings quote" if known else ""
        return f"{found} on the clean copy{also}"
    if not score["clean_texts"]:
        return "Not measured: no clean row was drawn"
    return f"{found} on {counted(score['clean_texts'], 'clean row')}"


def _flips(score: dict[str, Any]) -> str:
    if not score["doubted"]:
        return "Not measured: it caught no error"
    unclear = score["doubted"] - score["flipped"] - score["held"]
    rest = f", and gave no clear answer on {unclear}" if unclear else ""
    return f"Took back {score['flipped']} of {counted(score['doubted'], 'finding')}{rest}"
