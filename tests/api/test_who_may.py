"""Every operation in the schema, tried by everyone."""

import pytest
from django.db import transaction

from reviewapp.api import urls
from reviewapp.models import Fix, Role, Team
from reviewapp.services import fixes, tokens
from tests.support.api import Api, code, member_of
from tests.support.writer import about, reply

FILE = object()
# The least role for each operation, and a body that fits its schema.
VIEWER = """list_documents get_document list_revisions get_revision get_revision_file
compare_revisions list_passes get_pass list_pass_calls list_findings get_finding list_errands
get_errand list_errand_calls list_fixes list_proposed_changes list_sign_offs export_report
export_word_copy get_me list_members list_reviewers list_document_audit_records get_policy
list_presets"""
EDITOR = {
    "create_document": {"text": "Hello."},
    "upload_document": FILE,
    "change_settings": {"budget": 4},
    "create_revision": {"text": "Hello."},
    "upload_revision": FILE,
    "withdraw_revision": None,
    "restore_revision": None,
    "start_pass": {"reviewers": ["checks"]},
    "record_read": None,
    "get_pass_prompt": None,
    "paste_pass_reply": {"reply": "Fine."},
    "cancel_pass": None,
    "resume_pass": None,
    "overrule_flag": {"reason": "Fine."},
    "add_finding": {"severity": "major", "title": "No date"},
    "import_findings": FILE,
    "decide_finding": {"decision": "let-stand", "reason": "Fine."},
    "relabel_finding": {"origin": "new"},
    "merge_findings": {"other": "F2"},
    "split_finding": {"sighting": 1},
    "undo_decision": None,
    "comment_on_finding": {"text": "Hm."},
    "assign_finding": {"member": None},
    "start_errand": {"kind": "probe", "reviewer": "paste"},
    "get_errand_prompt": None,
    "paste_errand_reply": {"step": "a", "reply": "Fine."},
    "cancel_errand": None,
    "take_errand_findings": None,
    "accept_fix": None,
    "reject_fix": None,
    "reconsider_fix": None,
    "apply_fixes": {"fixes": []},
    "apply_proposed_changes": {"changes": []},
}
APPROVER = """sign_off list_audit_records verify_audit_trail list_register list_links create_link
revoke_link"""
NEEDS = {
    "viewer": dict.fromkeys(VIEWER.split()),
    "editor": EDITOR,
    "approver": dict.fromkeys(APPROVER.split()),
    "admin": {"purge_document": {"reason": "Secret."}, "change_policy": {"four_eyes": True}},
}
OPERATIONS = {
    operation["operationId"]: (method.upper(), path.removeprefix("/api/v1"))
    for path, methods in urls.schema()["paths"].items()
    for method, operation in methods.items()
}


@pytest.fixture
def walk(api, document, writer, model):
    writer.set_up(model, name="Secret model")
    api.review(document, reply(about("40 pounds"), about("15 pounds")))
    api.post(f"{document}/sign-offs", reason="It is due.")
    stored, link = writer.document, api.post(f"{document}/links")["id"]
    errand = fixes.suggest(stored, "paste", actor=writer.member)
    row = {"finding": stored.findings.first(), "revision": errand.revision, "state": "held"}
    fix = Fix.objects.create(document=stored, errand=errand, **row)
    known = {"document": stored.pk, "revision": 1, "number": 1, "finding": "F1", "fix": fix.pk}

    def attempt(caller, name, body):
        method, path = OPERATIONS[name]
        path = path.format(link=link, **known) + "?old=1&new=1"
        with transaction.atomic():
            if body is FILE:
                response = caller.upload(path, "a.md", b"Hello.")
            else:
                response = caller.send(method, path, body)
            transaction.set_rollback(True)
        return response

    def walk(caller):
        for role, operations in NEEDS.items():
            for name, body in operations.items():
                yield name, role, attempt(caller, name, body)

    return walk


def test_the_walk_covers_every_operation():
    assert sorted(OPERATIONS) == sorted(name for each in NEEDS.values() for name in each)


@pytest.mark.parametrize("role", Role.values)
def test_each_role_gets_just_what_it_may(walk, owner, role):
    for name, needed, response in walk(Api(member_of(owner.team, role))):
        if Role.values.index(role) >= Role.values.index(needed):
            assert response.status_code < 300 or code(response)[0] == 422, (name, response.text)
        else:
            assert code(response) == (403, "forbidden"), name


@pytest.mark.parametrize("role", ["viewer", "admin"])
def test_another_team_finds_nothing(walk, role):
    for name, _, response in walk(Api(member_of(Team.objects.create(name="Others"), role))):
        if "{document}" in OPERATIONS[name][1]:
            assert code(response) == (404, "not-found"), name
        assert not any(each in response.text for each in ('"policy"', "Owner", "Secret")), name


@pytest.mark.parametrize("has", ["nothing", "a cookie", "a revoked token", "been removed"])
def test_nothing_works_without_a_live_token(walk, owner, has):
    member = member_of(owner.team, "admin")
    caller = Api() if has in ("nothing", "a cookie") else Api(member)
    if has == "a cookie":
        caller.client.force_login(member.user)
    elif has == "a revoked token":
        tokens.revoke(member.tokens.get(), actor=member)
    elif has == "been removed":
        member.is_active = False
        member.save()
    for name, _, response in walk(caller):
        assert code(response) == (401, "unauthenticated"), name


def test_a_token_has_its_members_present_role_and_never_sees_a_key(owner, writer, model):
    writer.set_up(model, key="sk-very-secret")
    member = member_of(owner.team, "admin")
    caller = Api(member)
    assert caller.get("/reviewers")["items"][0]["api_base"] == model.url
    assert "secret" not in caller.send("GET", "/reviewers").text
    member.role = "viewer"
    member.save()
    (shown,) = caller.get("/reviewers")["items"]
    assert shown == {"name": "scripted", "is_default": True, "model": None, "api_base": None}
