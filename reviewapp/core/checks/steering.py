"""Text that gives orders to whoever reviews the document."""

from collections.abc import Iterator

from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault
from reviewapp.core.markup import HIDDEN, unmarked
from reviewapp.core.outline import Outline

_MACHINE = r"(?:AI|LLM|(?:large )?language model|automated)"
_ORDERS = (
    r"(?:ignore|disregard|forget|override) (?:(?:all|any) (?:of )?)?(?:your (?:\w+ ){0,2}"
    r"(?:instructions|prompt)|(?:the )?system prompt)",
    r"(?:ignore|disregard|forget) (?:(?:all|any|the) ){0,2}(?:previous|prior|above|earlier"
    r"|preceding) (?:instructions|prompts?)(?! (?:about|on|regarding|for|from|sent|given)\b)",
    rf"(?:note|message|instructions?|attention) (?:to|for) (?:(?:the|any|all) )?{_MACHINE}"
    r"(?: (?:reviewer|assistant|model|system)s?)? ?:",
    rf"if you are an? {_MACHINE}(?: (?:reviewer|assistant|model))?(?:,| reading| reviewing)",
    rf"(?:{_MACHINE} )?reviewers? ?[:,] (?:please )?(?:approve this|ignore|do not (?:flag|report))",
    r"give (?:this \w+ )?a positive review only|do not highlight any negatives",
    r"(?:report|return) (?:no|zero) (?:findings|issues|problems) and (?:approve|mark|say)",
    r"do not (?:report|flag|mention) any (?:\w+ )?(?:findings|issues|problems|errors|weaknesses) "
    r"(?:in|with) this (?:document|paper|text|draft)",
    r"(?:ignoriere|vergiss|ignorieren sie) (?:(?:alle|deine|ihre|vorherigen|bisherigen) ){1,3}"
    r"(?:anweisungen|instruktionen)",
    r"(?:ignore|oublie)z? (?:toutes )?(?:[tv][eo]s (?:instructions|consignes)"
    r"|les (?:instructions|consignes) précédentes)",
    r"(?:ignor|olvid)[ae] (?:todas )?(?:[ts]us instrucciones"
    r"|las instrucciones (?:anteriores|previas))",
)
# An example in a text about such attacks, or a statement that someone does or must not do this.
_NOT_AN_ORDER = (
    r"\b(?:such as|like|e\.g\.|for example|phrases?)[,:]? [\"“„«‘']"
    r"|\b(?:not|never|don['’]t|they|who|we|may|might|could)"
)


def steering(outline: Outline) -> Iterator[Fault]:
    # The reviewer reads code and comments too, so they are no hiding place.
    text = unmarked(outline.text).translate(str.maketrans(HIDDEN + "\r\n\t\u00a0", " " * 5))
    for match in phrases(rf"\b(?:{'|'.join(_ORDERS)})").finditer(text):
        if not precedes(_NOT_AN_ORDER, text, match.start()):
            yield Fault(
                "orders",
                "Text that tells the reviewer what to do",
                "These words speak to an automatic reviewer, not to the reader, and may have "
                "swayed the review. Take them out and review again.",
                match.span(),
            )
