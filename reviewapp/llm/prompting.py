"""Prompts, put together from the files in prompts/. The same input gives the same prompt.

What changes least comes first (instructions, terms, outline, text), so providers' caches apply.
"""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from string import Template
from typing import Any

from reviewapp.core.claims import CheckResult, Claim
from reviewapp.core.coverage import Terms
from reviewapp.core.lineage.questions import Change, IsItFixed, IsItTheSame, Question
from reviewapp.core.requirements import requirements
from reviewapp.core.storable import storable
from reviewapp.core.vocabulary import Severity
from reviewapp.llm import schemas
from reviewapp.llm.values import Prompt

# Listing more would crowd out the document; one left off may be reported twice, and then linked.
_MOST_CHECK_RESULTS = 40
# A reply may echo one paragraph of its instructions. It has no reason to echo several.
_ECHOED_PARAGRAPHS = 3
_SHORTEST_TELLING_PARAGRAPH = 60


def fresh_look(text: str, terms: Terms, check_results: Sequence[CheckResult]) -> Prompt:
    return _look(terms, *_document(text, check_results), _fill("fresh_look"), answers_brief=True)


def part(
    text: str, terms: Terms, check_results: Sequence[CheckResult], outline: str, elsewhere: str
) -> Prompt:
    return _look(
        terms,
        _outline(outline),
        _fill("elsewhere", excerpts=_fence("elsewhere", elsewhere)) if elsewhere else "",
        *_document(text, check_results, "The part to review"),
        _fill("part"),
    )


def across(
    text: str, terms: Terms, check_results: Sequence[CheckResult], outline: str | None = None
) -> Prompt:
    """With an outline, even an empty one, `text` is a digest and not the whole document."""
    task = _fill("across" if outline is None else "across_digest")
    shown = _document(text, check_results)
    return _look(terms, _outline(outline), *shown, task, answers_brief=True)


def fixes_only(
    text: str,
    terms: Terms,
    check_results: Sequence[CheckResult],
    changes: Sequence[Change],
    outline: str | None = None,
) -> Prompt:
    """With an outline, even an empty one, `text` is excerpts and not the whole document."""
    return _look(
        terms,
        _outline(outline),
        *_document(text, check_results),
        "" if outline is None else _fill("excerpts_only"),
        _fill("fixes_only", edits=_edits(changes)),
    )


def reply_kind(reply: str) -> Prompt:
    return Prompt(_fill("reply_kind"), _fence("reply", reply), schemas.Kind.model_json_schema())


def repair_request(*, unreadable: bool, misquotes: Sequence[str]) -> str:
    """For the chat that gave the reply, which has the document already."""
    quotes = _fence("quotes", "\n".join(misquotes))
    fault = _join(
        _fill("repair_unreadable") if unreadable else "",
        _fill("repair_misquoted", quotes=quotes) if misquotes else "",
    )
    return _fill("repair", fault=fault)


def repair(asked: Prompt, reply: str, request: str) -> Prompt:
    user = _join(asked.user, f"## Your reply\n\n{_fence('reply', reply)}", request)
    return Prompt(asked.system, user, asked.schema)


def is_it_elsewhere(claims: Mapping[str, Claim], excerpts: str) -> Prompt:
    questions = (
        _fill("is_it_elsewhere", key=key, problem=_fence("problem", _claim(claim)))
        for key, claim in claims.items()
    )
    close = _fill("follow_up_close", keys=", ".join(claims))
    user = _join(_fence("excerpts", excerpts), *questions, close)
    return Prompt(_fill("follow_up"), user, schemas.Answers.model_json_schema())


def follow_up(questions: Sequence[Question]) -> Prompt:
    # One edit often bears on many questions, so each is shown once and referred to by number.
    changes = dict.fromkeys(
        change
        for question in questions
        if not isinstance(question, IsItTheSame)
        for change in question.changes
    )
    numbers = {change: number for number, change in enumerate(changes, 1)}
    return Prompt(
        system=_fill("follow_up"),
        user=_join(
            f"## The edits\n\n{_edits(changes)}" if changes else "",
            *(_question(question, numbers) for question in questions),
            _fill("follow_up_close", keys=", ".join(question.key for question in questions)),
        ),
        schema=schemas.Answers.model_json_schema(),
    )


def connection_test() -> Prompt:
    system, user = _fill("connection_test").split("\n\n")
    return Prompt(system, user)


def is_own_prompt(text: str) -> bool:
    """Whether this is one of Stet's prompts, pasted back in place of the reply."""
    letters = _letters(text)
    return sum(paragraph in letters for paragraph in _own_paragraphs()) >= _ECHOED_PARAGRAPHS


def _look_instructions() -> str:
    meanings = (f"- {severity}: {severity.meaning}" for severity in Severity)
    return _fill("look", severities="\n".join(meanings))


def _look(terms: Terms, *sections: str, answers_brief: bool = False) -> Prompt:
    counted = ", ".join(severity for severity in Severity if severity.meets(terms.bar))
    asked = requirements(terms.brief) if answers_brief else []
    numbered = "\n".join(f"R{number}: {each}" for number, each in enumerate(asked, 1))
    user = _join(
        _fill("bar", bar=terms.bar, counted=counted),
        _fill("scope", scope=_fence("scope", terms.scope)) if terms.scope.strip() else "",
        _fill("brief", brief=_fence("brief", terms.brief)) if terms.brief.strip() else "",
        *sections,
        _fill("requirements", requirements=_fence("requirements", numbered)) if asked else "",
    )
    return Prompt(_look_instructions(), user, _look_schema(with_brief=bool(asked)))


@cache
def _look_schema(*, with_brief: bool) -> dict[str, Any]:
    return (schemas.LookWithBrief if with_brief else schemas.Look).model_json_schema()


def _outline(outline: str | None) -> str:
    return _fill("outline", outline=_fence("outline", outline)) if outline else ""


def _document(
    text: str, check_results: Sequence[CheckResult], heading: str = "The document"
) -> list[str]:
    checks = "\n".join(_claim(result.claim) for result in check_results[:_MOST_CHECK_RESULTS])
    return [
        f"## {heading}\n\n{_fence('document', text)}",
        _fill("checks", checks=_fence("checks", checks)) if checks else "",
    ]


def _question(question: Question, numbers: dict[Change, int]) -> str:
    problem = _fence("problem", _claim(question.claim))
    if isinstance(question, IsItTheSame):
        earlier = _fence("problem", _claim(question.earlier))
        return _fill("is_it_the_same", key=question.key, first=earlier, second=problem)
    shared = {
        "key": question.key,
        "problem": problem,
        "before": _passages("before", question.before),
        "edits": ", ".join(str(numbers[change]) for change in question.changes) or "none",
    }
    if isinstance(question, IsItFixed):
        return _fill("is_it_fixed", after=_passages("after", question.after), **shared)
    return _fill("was_it_true_before", **shared)


def _claim(claim: Claim) -> str:
    # No severity: an earlier rating would colour the answer.
    quotes = (f"  Quote: {quote}" for quote in claim.quotes)
    return "\n".join([f"- {claim.title}", f"  {claim.why}", *quotes])


def _passages(name: str, passages: Sequence[str]) -> str:
    return _fence(name, "\n[...]\n".join(passages)) if passages else "(none)"


def _edits(changes: Iterable[Change]) -> str:
    edits = (
        f"Edit {number}\nBefore: {change.before or '(nothing)'}\n"
        f"After: {change.after or '(nothing)'}"
        for number, change in enumerate(changes, 1)
    )
    return _fence("edits", _join(*edits) or "(none)")


def _fence(name: str, text: str) -> str:
    """The tag comes from the text's own hash, so the text cannot hold it and close the fence."""
    text = storable(text)
    tag = f"{name}-{hashlib.sha256(text.encode()).hexdigest()[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def _join(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def _fill(name: str, **values: str) -> str:
    return Template(_files()[name]).substitute(values)


@cache
def _files() -> dict[str, str]:
    return {
        file.name.removesuffix(".md"): file.read_text(encoding="utf-8").strip()
        for file in (files("reviewapp.llm") / "prompts").iterdir()
        if file.name.endswith(".md")
    }


@cache
def _own_paragraphs() -> frozenset[str]:
    paragraphs = (_letters(part) for text in _files().values() for part in text.split("\n\n"))
    return frozenset(part for part in paragraphs if len(part) >= _SHORTEST_TELLING_PARAGRAPH)


def _letters(text: str) -> str:
    """What survives a chat window, which re-wraps lines, curls quotes and drops Markdown."""
    return re.sub(r"[^a-z]+", "", text.lower())
