import json_repair

from reviewapp.core.claims import Claim
from reviewapp.core.replies.values import Reply
from reviewapp.core.storable import storable
from reviewapp.core.vocabulary import Severity


def read_json(reply: str) -> object | None:
    return json_repair.loads(storable(reply)) or None


def read_reply(reply: str) -> Reply:
    data = read_json(reply)
    if not isinstance(data, dict) or "findings" not in data:
        return Reply(remarks=storable(reply))
    claims = tuple(
        Claim(Severity(f["severity"]), f["title"], f.get("why", ""), tuple(f.get("quotes", ())))
        for f in data["findings"]
    )
    return Reply(claims, data.get("ship"), readable=True)
