"""The digest by which an audit event vouches for a row.

Changing these fields would make every stored trail fail to verify. Seal new ones in a new table.
"""

from django.db.models import Model

from reviewapp.core.hashing import digest

SEALED = {
    "revision": "document_id number text text_hash file_hash author_id",
    "pass": "document_id number revision_id kind bar scope brief reason requested_by_id state "
    "applied base_id overrules_id constraints checks_off",
    "look": "review_pass_id kind name model sound flags said_ship",
    "call": "look_id purpose prompt reply cut_off",
    "sighting": "revision_id review_pass_id source reviewer severity title why quotes",
    "findingevent": "finding_id what source revision pass_number note severity located origin "
    "since other actor_id undoes_id",
    "signoff": "document_id revision_id signer_id decision override report",
    "comment": "finding_id added_by_id author text",
    "errand": "document_id number revision_id kind requested_by_id state given result",
    "errandcall": "errand_id step reviewer prompt reply cut_off",
    "grant": "document_id cause looks_used",
}


def seal(row: Model) -> tuple[str, int, str]:
    table = str(row._meta.model_name)
    return table, row.pk, digest([getattr(row, field) for field in SEALED[table].split()])
