"""What a chat assistant said around its answer, pasted in with it."""

from collections.abc import Iterator

from reviewapp.core.checks.patterns import phrases, precedes
from reviewapp.core.checks.values import Fault
from reviewapp.core.outline import Outline
from reviewapp.core.wording import spaced

# "Here is the revised plan" and "let me know if you need anything" are also how people write, so
# each phrase needs a second sign: an exclamation before it, or an offer to restyle the text.
_KINDS = {
    "opening": (
        r"(?:certainly|sure(?: thing)?|of course|absolutely|great question)[!,.] "
        r"(?:here(?:['’]s| is| are)|below is|I(?:['’]d| would) be (?:happy|glad) to)",
        r"here(?:['’]s| is) (?:an?|the|your) (?:more \w+|polished|rewritten|reworded)"
        r"(?:,? \w+){0,3} version of your",
        r"(?:gerne?|natürlich|klar|selbstverständlich)[!,] hier (?:ist|sind|kommt) (?:ein|d)\w+",
        r"(?:bien sûr|certainement|avec plaisir) ?[!,] voici",
        r"(?:claro|por supuesto)[!,] aquí (?:tienes?|está)",
    ),
    "closing": (
        r"(?:would you like|do you want|if you(?:['’]d| would)? (?:like|want),?) (?:me to|I can)"
        r"(?: also)? (?:make (?:it|this) (?:more|less|shorter|longer|sound)|rephrase|turn this into"
        r"|(?:adjust|change|soften) the tone"
        r"|(?:draft|write|create|provide) a (?:shorter|longer|more))",
        r"let me know if you(?:['’]d| would)? (?:like|want|need) (?:me to (?:adjust the tone|expand"
        r"|shorten|rephrase|make it)|a (?:shorter|longer|more \w+) version)",
        r"(?:möchtest du|möchten sie), dass ich den (?:text|ton)",
        r"soll ich den text (?:noch )?kürzen",
        r"(?:souhaitez|voulez)-vous que je (?:reformule|raccourcisse|rende le texte)",
        r"(?:quieres|te gustaría) que (?:lo (?:haga más|reformule|acorte)|ajuste el tono)",
    ),
    "disclaimer": (
        r"as an? (?:AI(?: language model| assistant| model)?|(?:large )?language model),? I\b",
        r"I(?:['’]m| am) (?:just |only )?an AI\b|my (?:knowledge|training) cut-?off",
        r"as of my last (?:knowledge |training )update|ChatGPT (?:said:|can make mistakes)",
        r"regenerate response|als KI(?:-\w+)?,? (?:kann|habe) ich",
        r"en tant qu(?:['’]IA|e modèle de langage),? je|como (?:IA|modelo de lenguaje),? no puedo",
    ),
    "citation": (r"oaicite:\d+|(?:cite\W?)?turn\d{1,3}(?:search|view|news)\d+|cite_start\b",),
}
_MENTIONED = r"[\"“„«‘]"


def assistant_text(outline: Outline) -> Iterator[Fault]:
    for kind, sources in _KINDS.items():
        for match in phrases(rf"\b(?:{'|'.join(sources)})").finditer(outline.plain):
            if not precedes(_MENTIONED, outline.plain, match.start(), 2):
                yield Fault(
                    kind,
                    f"Chat assistant’s words left in: “{spaced(match[0])}”",
                    f"“{spaced(match[0])}” reads as part of a chat with an assistant, not as part "
                    "of the document. Take the remark out.",
                    match.span(),
                )
