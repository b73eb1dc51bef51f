"""Prompts, put together from the files in prompts/. The same input gives the same prompt.

What changes least comes first (instructions, terms, outline, text), so providers' caches apply.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from reviewapp.core.claims import CheckResult, Claim
from reviewapp.core.coverage import Terms
from reviewapp.core.lineage.questions import Change, IsItFixed, IsItTheSame, Question
from reviewapp.core.requirements import requirements
from reviewapp.core.vocabulary import Severity
from reviewapp.llm.composing import claim_lines, fence, fenced_edits, fenced_passages, fill, join
from reviewapp.llm.values import Prompt

# Listing more would crowd out the document; one left off may be reported twice, and then linked.
_MOST_CHECK_RESULTS = 40


def fresh_look(text: str, terms: Terms, check_results: Sequence[CheckResult]) -> Prompt:
    return _look(terms, *_document(text, check_results), fill("fresh_look"), answers_brief=True)


def part(
    text: str, terms: Terms, check_results: Sequence[CheckResult], outline: str, elsewhere: str
) -> Prompt:
    return _look(
        terms,
        _outline(outline),
        fill("elsewhere", excerpts=fence("elsewhere", elsewhere)) if elsewhere else "",
        *_document(text, check_results, "The part to review"),
        fill("part"),
    )


def across(
    text: str, terms: Terms, check_results: Sequence[CheckResult], outline: str | None = None
) -> Prompt:
    """With an outline, even an empty one, `text` is a digest and not the whole document."""
    task = fill("across" if outline is None else "across_digest")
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
        "" if outline is None else fill("excerpts_only"),
        fill("fixes_only", edits=fenced_edits(changes)),
    )


def reply_kind(reply: str) -> Prompt:
    return Prompt(fill("reply_kind"), fence("reply", reply), _schema("Kind"))


def repair_request(*, unreadable: bool, misquotes: Sequence[str]) -> str:
    """For the chat that gave the reply, which has the document already."""
    quotes = fence("quotes", "\n".join(misquotes))
    fault = join(
        fill("repair_unreadable") if unreadable else "",
        fill("repair_misquoted", quotes=quotes) if misquotes else "",
    )
    return fill("repair", fault=fault)


def repair(asked: Prompt, reply: str, request: str) -> Prompt:
    user = join(asked.user, f"## Your reply\n\n{fence('reply', reply)}", request)
    return Prompt(asked.system, user, asked.schema)


def is_it_elsewhere(claims: Mapping[str, Claim], excerpts: str) -> Prompt:
    questions = (
        fill("is_it_elsewhere", key=key, problem=fence("problem", claim_lines(claim)))
        for key, claim in claims.items()
    )
    close = fill("follow_up_close", keys=", ".join(claims))
    user = join(fence("excerpts", excerpts), *questions, close)
    return Prompt(fill("follow_up"), user, _schema("Answers"))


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
        system=fill("follow_up"),
        user=join(
            f"## The edits\n\n{fenced_edits(changes)}" if changes else "",
            *(_question(question, numbers) for question in questions),
            fill("follow_up_close", keys=", ".join(question.key for question in questions)),
        ),
        schema=_schema("Answers"),
    )


def connection_test() -> Prompt:
    system, user = fill("connection_test").split("\n\n")
    return Prompt(system, user)


def _look_instructions() -> str:
    meanings = (f"- {severity}: {severity.meaning}" for severity in Severity)
    return fill("look", severities="\n".join(meanings))


def _look(terms: Terms, *sections: str, answers_brief: bool = False) -> Prompt:
    counted = ", ".join(severity for severity in Severity if severity.meets(terms.bar))
    asked = requirements(terms.asked) if answers_brief else []
    numbered = "\n".join(f"R{number}: {each}" for number, each in enumerate(asked, 1))
    user = join(
        fill("bar", bar=terms.bar, counted=counted),
        fill("scope", scope=fence("scope", terms.scope)) if terms.scope.strip() else "",
        fill("brief", brief=fence("brief", terms.brief)) if terms.brief.strip() else "",
        fill("house_rules", rules=fence("rules", terms.house_rules)) if terms.house_rules else "",
        *sections,
        fill("requirements", requirements=fence("requirements", numbered)) if asked else "",
    )
    return Prompt(_look_instructions(), user, _schema("LookWithBrief" if asked else "Look"))


@cache
def _schema(name: str) -> dict[str, Any]:
    from reviewapp.llm import schemas  # pydantic is slow to load, and the checks need no prompt.

    found: dict[str, Any] = getattr(schemas, name).model_json_schema()
    return found


def _outline(outline: str | None) -> str:
    return fill("outline", outline=fence("outline", outline)) if outline else ""


def _document(
    text: str, check_results: Sequence[CheckResult], heading: str = "The document"
) -> list[str]:
    checks = "\n".join(claim_lines(result.claim) for result in check_results[:_MOST_CHECK_RESULTS])
    return [
        f"## {heading}\n\n{fence('document', text)}",
        fill("checks", checks=fence("checks", checks)) if checks else "",
    ]


def _question(question: Question, numbers: dict[Change, int]) -> str:
    problem = fence("problem", claim_lines(question.claim))
    if isinstance(question, IsItTheSame):
        earlier = fence("problem", claim_lines(question.earlier))
        return fill("is_it_the_same", key=question.key, first=earlier, second=problem)
    shared = {
        "key": question.key,
        "problem": problem,
        "before": fenced_passages("before", question.before),
        "edits": ", ".join(str(numbers[change]) for change in question.changes) or "none",
    }
    if isinstance(question, IsItFixed):
        return fill("is_it_fixed", after=fenced_passages("after", question.after), **shared)
    return fill("was_it_true_before", **shared)
