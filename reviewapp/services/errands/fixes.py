"""The errand that suggests fixes."""

from collections.abc import Callable, Iterator, Sequence

from reviewapp.core.fixes import Suggestion, Vetting, Wanted
from reviewapp.core.plain import from_plain, to_plain
from reviewapp.core.wording import counted
from reviewapp.llm import fixing
from reviewapp.llm.planning import Planner
from reviewapp.llm.values import ModelFailed, Prompt, TooLong
from reviewapp.models import Errand, ErrandCall, Fix, FixState, LookKind
from reviewapp.services.errands.session import Session

WRITER = "writer"
# A person who pasted the wrong thing gets the prompt again. More would leave no way on but Cancel.
_PASTE_TRIES = 3
# Tokens. A context is not taken to be smaller than this, whatever its server says.
_SMALLEST_WINDOW = 1024

Ask = Callable[[str, str, Prompt], ErrandCall]


def run(session: Session) -> dict[str, object]:
    errand = session.errand
    wanted = [from_plain(Wanted, each) for each in errand.given["wanted"]]
    vetting = Vetting(errand.revision.text, errand.checks_off, errand.terms.constraints)
    session.say(f"Waiting for {session.who(WRITER).name} to suggest fixes.")
    found: list[Suggestion] = []
    try:
        for each in Fixer(session, session.ask, WRITER, vetting).suggestions("fixes", wanted):
            found.append(each)
    except ModelFailed as failure:
        if not found:
            raise
        found += (Suggestion(each.number, held=str(failure)) for each in wanted[len(found) :])
    return {"suggestions": [to_plain(each) for each in found]}


def apply(errand: Errand) -> None:
    keys = dict(errand.document.findings.values_list("number", "pk"))
    Fix.objects.bulk_create(
        Fix(
            document=errand.document,
            errand=errand,
            revision=errand.revision,
            finding_id=keys[each["number"]],
            spans=each["splices"],
            note=each["note"],
            state=FixState.HELD if each["held"] else FixState.SUGGESTED,
            reason=each["held"],
        )
        for each in errand.result["suggestions"]
    )


class Fixer:
    def __init__(self, session: Session, ask: Ask, role: str, vetting: Vetting) -> None:
        self._session, self._ask, self._role, self._vetting = session, ask, role, vetting
        self._terms = session.errand.terms

    def suggestions(self, step: str, wanted: Sequence[Wanted]) -> Iterator[Suggestion]:
        """One for each, in order."""
        if self._session.who(self._role).kind == LookKind.PASTE:
            return self._pasted(step, wanted)
        return self._called(step, wanted, self._session.window(self._role))

    def _pasted(self, step: str, wanted: Sequence[Wanted]) -> Iterator[Suggestion]:
        prompt = fixing.prompt(self._vetting.text, self._terms, wanted)
        named = f"{step} for {counted(len(wanted), 'finding')}"
        for attempt in range(1, _PASTE_TRIES + 1):
            again = f", try {attempt}: the last reply had no fixes in it that could be read"
            call = self._ask(named + again * (attempt > 1), self._role, prompt)
            if offers := fixing.read_offers(call.reply, [each.number for each in wanted]):
                break
        return (self._vetting.suggestion(each, offers.get(each.number)) for each in wanted)

    def _called(
        self, step: str, wanted: Sequence[Wanted], window: int | None
    ) -> Iterator[Suggestion]:
        planner = Planner(self._vetting.text, self._terms, (), window)
        for index, (batch, prompt) in enumerate(fixing.fitted(planner, wanted), 1):
            named = f"{step}, call {index}"
            try:
                call = self._ask(named, self._role, prompt)
            except TooLong:
                smaller = min(planner.longest_prompt, fixing.size(prompt)) // 2
                if smaller < _SMALLEST_WINDOW:
                    raise
                yield from self._called(named, batch, smaller)
                continue
            offers = fixing.read_offers(call.reply, [each.number for each in batch])
            if call.cut_off and offers:
                offers.popitem()  # The last may have lost some of its edits.
            yield from (self._vetting.suggestion(each, offers.get(each.number)) for each in batch)
