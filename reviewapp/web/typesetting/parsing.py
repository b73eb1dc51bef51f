"""Markdown's tokens, and the way back from them to offsets in the source.

markdown-it records only the lines of a block. Putting markers into the source instead would change
how it parses, so the text of each token is looked up again, in order, within those lines.
"""

from collections.abc import Callable
from itertools import accumulate

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

InlineRule = Callable[[StateInline, bool], bool]


def _noting_its_end(rule: InlineRule) -> InlineRule:
    """A link's address is not shown, and the words after it must not be looked for inside it."""

    def noting(state: StateInline, silent: bool) -> bool:
        matched = rule(state, silent)
        if matched and not silent:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    return noting


def _reference(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A footnote of one word would otherwise be taken for a link's address."""
    is_footnote = state.src.startswith("[^", state.bMarks[start] + state.tShift[start])
    return not is_footnote and rules_block.reference(state, start, end, silent)


PARSER = MarkdownIt("js-default", {"inline_definitions": True}).disable("text_join")
PARSER.block.ruler.at("reference", _reference)
for _name in ("link", "image", "autolink"):
    PARSER.inline.ruler.at(_name, _noting_its_end(getattr(rules_inline, _name)))


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        self._after_cell = 0

    def lines(self, first: int, end: int) -> range:
        return range(self._starts[first], self._starts[end] - 1)

    def block(self, content: str, first: int) -> list[int]:
        """The offset of each character of a block, whose lines have lost indents and markers."""
        offsets: list[int] = []
        for number, line in enumerate(content.split("\n"), first):
            number = min(number, len(self._lines) - 1)
            words = line.lstrip()
            start = self._starts[number] + max(self._lines[number].rfind(words), 0)
            offsets += [max(start - 1, self._starts[number])] * (len(line) - len(words))
            offsets += range(start, start + len(words) + 1)
        return offsets[: len(content)]

    def cell(self, content: str, line: int) -> list[int]:
        """The same for a table's cells, which must be asked for in order."""
        written = content.replace("|", "\\|")
        start = max(self._after_cell, self._starts[line])
        start = max(self.text.find(written, start, self._starts[line + 1]), start)
        self._after_cell = start + len(written)
        return [start + at for at in range(len(written)) if not written.startswith("\\|", at)]
