"""Turns the lists of phrases into patterns, and text into the plain form they match."""

import re
import unicodedata
from collections import defaultdict
from functools import cache

from reviewapp.core import lazy
from reviewapp.core.drift.phrases import LANGUAGES
from reviewapp.core.wording import spaced

_ACCENTS = lazy.pattern("[\u0300-\u036f]")
_CONTRACTIONS = (
    (lazy.pattern(r"\b(?:can['’]t|can not)\b"), "cannot"),
    (lazy.pattern(r"\bwon['’]t\b"), "will not"),
    (lazy.pattern(r"n['’]t\b"), " not"),
    (lazy.pattern(r"\b(here|it|that|there)['’]s\b"), r"\1 is"),
    (lazy.pattern(r"\bi['’]m\b"), "i am"),
    (lazy.pattern(r"['’]ve\b"), " have"),
)
_BETWEEN_WORDS = lazy.pattern(r"[\s'’*_`-]+")
# Scripts from here on put no spaces between words.
_FIRST_UNSPACED = "\u3000"


def plain(text: str) -> str:
    """Lower case, without accents or contractions, and with one space between words."""
    text = _folded(text)
    for contraction, spelled_out in _CONTRACTIONS:
        text = contraction.sub(spelled_out, text)
    return _BETWEEN_WORDS.sub(" ", text)


def source(*kinds: str) -> str:
    """A pattern for the phrases of these kinds, which are fields of `Phrases`, in any language."""
    lists = ",".join(getattr(language, kind) for language in LANGUAGES for kind in kinds)
    phrases = {spaced(each) for each in _folded(lists).split(",")} - {""}
    unspaced, by_initial = [], defaultdict(list)
    for phrase in sorted(phrases, key=lambda each: (-len(each), each)):
        first, _, rest = phrase.partition(" ")
        if phrase >= _FIRST_UNSPACED:
            unspaced.append(phrase)
            continue
        # Branching on the initial spares trying every phrase at every word.
        for word in first.split("/"):
            by_initial[word[0]].append(_word(word[1:]) + "".join(map(_later_word, rest.split())))
    branches = "|".join(f"{initial}(?:{'|'.join(each)})" for initial, each in by_initial.items())
    return "(?:" + "|".join([rf"\b(?:{branches})\b", *unspaced]) + ")"


@cache
def pattern(*kinds: str) -> re.Pattern[str]:
    return re.compile(source(*kinds))


def _folded(text: str) -> str:
    return unicodedata.normalize(
        "NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text))
    ).casefold()


def _word(word: str) -> str:
    return word.replace("/", "|").replace("*", r"\w*+")


def _later_word(word: str) -> str:
    return r"(?: \w++){0,3}?" if word == "~" else f" (?:{_word(word)})"
