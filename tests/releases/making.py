"""Fills an empty installation with a bit of everything, through the services."""

import json

from reviewapp.cli.boot import boot

KEY = "sk-made-up-for-this-fixture"
PASSWORD = "a made-up password"
TOKEN_NAME = "Docs pipeline"


def fill():
    """Gives the API token."""
    owner = boot()
    from reviewapp.models import ErrandKind
    from reviewapp.services import (
        comments,
        members,
        reviewers,
        sample,
        sign_offs,
        tokens,
        uploading,
    )
    from reviewapp.services.errands import asking, runner
    from reviewapp.services.revisions import Incoming
    from tests.support.files import paragraph, word_file
    from tests.support.writer import Writer, about

    sample.open_sample(actor=owner)
    invitation = members.invitation_for(members.invite("ap@example.org", "approver", actor=owner))
    approver = members.join(invitation, "The approver", PASSWORD)
    reviewers.save(reviewers.Setup("openai/made-up", "Hosted", key=KEY), actor=owner)
    reviewers.remove(
        reviewers.save(reviewers.Setup("openai/gone", "Gone"), actor=owner), actor=owner
    )

    writer = Writer(owner, "Café notice")
    opening = "The café opens at nine, and 日本語 menus are at the till."
    writer.review(
        f"{opening}\n\nRefunds are given whenever convenient.\n\nDogs roam freely.",
        about("whenever convenient", title="No refund date", why="Nobody can tell when it is due."),
        about("Dogs roam freely", title="Loose animals", why="Food is served at low tables."),
        spending_cap="2.50",
    )
    lines = (opening, "Refunds are given within five days.", "Dogs roam freely.")
    revised = Incoming.of_file(word_file("".join(map(paragraph, lines))), "notice.docx")
    uploading.add(writer.document, revised, actor=owner)
    writer.review(revised.reading.text)
    writer.confirm(1)
    writer.let_stand(2)
    comments.comment(writer.target(2), "The owner wants them in.", actor=approver)

    probe = asking.start(writer.document, ErrandKind.PROBE, {"reviewer": "paste"}, actor=owner)
    probe = runner.finish(probe)
    answer = json.dumps({"suggestions": [{"kind": "feature", "what": "Add a map."}]})
    asking.take_reply(probe, probe.awaited["step"], answer, actor=owner)
    assert runner.finish(probe).state == "done"

    sign_offs.sign(writer.document, actor=approver)
    return tokens.make(TOKEN_NAME, actor=owner)


if __name__ == "__main__":
    print(fill())
