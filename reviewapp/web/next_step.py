"""The one thing that a writer should do next with a document."""

from dataclasses import dataclass

from django.urls import reverse

from reviewapp.core.coverage import Reader
from reviewapp.core.vocabulary import Status
from reviewapp.models import Pass, PassState
from reviewapp.queries.desk import Desk


@dataclass(frozen=True)
class Step:
    text: str
    button: str
    url: str
    finding: str = ""  # The finding to look at, when the button leads somewhere else.


def next_step(desk: Desk) -> Step:
    pk, revision, verdict = desk.document.pk, desk.revision.number, desk.verdict
    review, report = reverse("review", args=[pk]), reverse("report", args=[pk])
    if pending := desk.pending:
        if pending.state == PassState.WAITING:
            return Step("Bring back your assistant's reply.", "Paste the reply", pass_url(pending))
        return Step("A review is running.", "See its progress", pass_url(pending))
    if desk.sign_off:
        return Step(f"Signed off by {desk.sign_off.signer}.", "Get the report", report)
    if not desk.is_reviewed:
        return Step(f"Revision {revision} has not been reviewed yet.", "Review it", review)
    if verdict.blocking:
        first = desk.entry(verdict.blocking)
        text = f"Fix {first.id} first: {first.claim.title}"
        return Step(text, "Add your revision", review, first.id)
    if verdict.in_the_way:
        first = desk.entry(verdict.in_the_way[0])
        ask = "Is {} fixed?" if first.status is Status.EDITED else "Is {} a real problem?"
        url = f"{reverse('findings', args=[pk])}#{first.id}"
        return Step(f"{ask.format(first.id)} {first.claim.title}", f"Decide on {first.id}", url)
    if desk.coverage is None:
        return Step(f"No review counts for revision {revision} yet.", "Review again", review)
    if desk.coverage.full_look.reader is Reader.CHECKS:
        text = "The checks pass, but nobody has read it for meaning. Sign off only if that will do."
        return Step(text, "Have it read", review)
    return Step("Nothing is in the way. Stop reviewing.", "Sign off", report)


def pass_url(review_pass: Pass) -> str:
    """Where an unfinished pass is attended to."""
    name = "paste" if review_pass.state == PassState.WAITING else "progress"
    return reverse(name, args=[review_pass.document_id, review_pass.number])


def landing_url(desk: Desk) -> str:
    """After a revision, what became of the earlier findings comes before the text."""
    if not desk.last_pass:
        return next_step(desk).url
    has_history = desk.entries and len({each.revision for each in desk.records}) > 1
    return reverse("findings" if has_history else "desk", args=[desk.document.pk])
