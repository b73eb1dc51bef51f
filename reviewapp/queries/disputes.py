"""A debate's or a challenge's result, in the words that pages and commands share."""

from typing import Any

from reviewapp.core.wording import shortened

_HEADLINES = {
    "real": "The judge finds the problem real",
    "not real": "The judge finds the problem not real",
    "unsure": "The judge can't tell",
    "none": "No ruling",
    "stands": "It stands",
    "I was wrong": "“I was wrong”",
    "sampled differently": "Sampled differently: the finding stands",
}
ADVICE_ONLY = "This is advice. No status has changed: you decide."
JUDGE_ARGUED = "The judge's model also argued a side, so this is not a third opinion."


def headline(result: dict[str, Any]) -> str:
    return _HEADLINES[result.get("ruling") or result["outcome"]]


def route(result: dict[str, Any]) -> str:
    """Whether the writer's words reached the model."""
    if not (sent := result["forwarded"]):
        return (
            "Your words were not forwarded: Stet found no argument or source in them, and models "
            "give way to doubt alone. It worked the answer out again in a fresh context. To be "
            "heard, quote the words that the finding overlooks, or paste a source's text."
        )
    both = sent["argument"] and sent["source"]
    what = (
        "argument and source were" if both else "source was" if sent["source"] else "argument was"
    )
    cut = " Only the start of the source fitted the model's context." * result["source_cut"]
    return f"Your {what} forwarded to the model.{cut}"


def offered_reason(result: dict[str, Any]) -> str:
    """For the decision that follows "I was wrong". It fits the limit on reasons."""
    reason, quote = shortened(result["reason"], 1000), shortened(result["quote"]["text"], 600)
    return f"Challenged, the reviewer ({result['reviewer']}) took it back: {reason} “{quote}”"
