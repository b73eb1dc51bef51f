"""The re-check and the narrow questions: what the text alone leaves unclear goes to a model."""

from collections.abc import Iterator, Sequence

from reviewapp.core.lineage.questions import Answer, Question
from reviewapp.llm import client, prompting
from reviewapp.llm.answers import read_answers
from reviewapp.models import Look, Purpose
from reviewapp.services import reviewers
from reviewapp.services.running.calls import ask
from reviewapp.services.running.leases import Lease

# More at once saves calls, but answers grow careless and the reply may be cut off.
_QUESTIONS_AT_ONCE = 12


def answers_to(
    questions: Sequence[Question], lease: Lease, look: Look
) -> Iterator[tuple[str, Answer]]:
    """Each answer with its question's key. Those given before a failure are not lost."""
    window = client.context_window(reviewers.endpoint(look))
    for start in range(0, len(questions), _QUESTIONS_AT_ONCE):
        for batch in _fitted(questions[start : start + _QUESTIONS_AT_ONCE], window):
            call = ask(lease, look, Purpose.FOLLOW_UP, prompting.follow_up(batch))
            answers = {} if call.cut_off else read_answers(call.reply)
            yield from ((each.key, answers[each.key]) for each in batch if each.key in answers)


def _fitted(batch: Sequence[Question], window: int | None) -> Iterator[Sequence[Question]]:
    size = client.estimate_tokens(prompting.follow_up(batch).as_text())
    if len(batch) == 1 or window is None or size <= window // 2:
        yield batch
    else:
        yield from _fitted(batch[: len(batch) // 2], window)
        yield from _fitted(batch[len(batch) // 2 :], window)
