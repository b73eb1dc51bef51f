"""Long documents made of invented words, with Zipf's spread of common and rare ones."""

import random
from itertools import accumulate, product

_WORDS = [
    *("the", "of", "and", "to", "in", "for", "with", "that"),
    *map("".join, product(["ba", "de", "ki", "lo", "mu", "na", "pe", "ri", "so", "tu"], repeat=3)),
    *map("".join, product(["bra", "cle", "dri", "flo", "gru", "sta", "ven", "mol"], repeat=3)),
]
_WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))


def sentence(draw):
    words = list(dict.fromkeys(draw.choices(_WORDS, cum_weights=_WEIGHTS, k=draw.randint(14, 26))))
    if draw.random() < 0.2:
        words.insert(3, str(draw.randint(2, 120)))
    return " ".join(words).capitalize() + "."


def prose(words, seed=0):
    draw, paragraphs = random.Random(seed), []
    while words > 0:
        paragraphs.append(" ".join(sentence(draw) for _ in range(5)))
        words -= len(paragraphs[-1].split())
    return "\n\n".join(paragraphs)


def sections(count, words, ending=lambda number: ""):
    """`words` in each. `ending` gives a section's last sentence."""
    return "".join(
        f"## {n}. Topic {_WORDS[100 + n]}\n\n{prose(words, n)} {ending(n)}".rstrip() + "\n\n"
        for n in range(1, count + 1)
    )
