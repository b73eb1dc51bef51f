import pytest
from django.db import OperationalError
from django.test import Client
from django.urls import get_resolver, resolve, reverse

from reviewapp.models import ErrandKind, Team
from reviewapp.services import access
from reviewapp.services.errands import asking
from tests.support.writer import about

OPEN_TO_ALL = {
    "shared-report",
    "health",
    "sign-in",
    "sign-in-link",
    "invitation",
    "forgot-password",
    "reset-password",
}


@pytest.fixture
def addresses(writer, model):
    """Every address but the open ones, by whether it names something of the owner's."""
    writer.review("Pay within 30 days.", about("30 days"))
    reviewer = writer.set_up(model)
    asking.start(writer.document, ErrandKind.PROBE, {"reviewer": "paste"}, actor=writer.member)
    found = {}
    for pattern in (each for part in get_resolver().url_patterns for each in part.url_patterns):
        # The API has a walk of its own.
        if not str(pattern.pattern).startswith("api/") and pattern.name not in OPEN_TO_ALL:
            pk = writer.document.pk if "uuid" in str(pattern.pattern) else reviewer.pk
            known = {"pk": pk, "number": 1, "form": "json"}
            arguments = {name: known[name] for name in pattern.pattern.converters}
            found[reverse(pattern.name, kwargs=arguments)] = bool(arguments)
    return found


def test_signed_out_every_address_leads_to_sign_in(addresses, client):
    for address in addresses:
        for response in client.get(address), client.post(address):
            assert response.url.startswith(reverse("sign-in")), address


def test_another_team_finds_nothing(addresses, outsider):
    for address in filter(addresses.get, addresses):
        statuses = {outsider.get(address).status_code, outsider.post(address).status_code}
        assert statuses - {405} == {404}, address
    assert "policy" not in outsider.get("/").text


def test_the_owner_can_open_every_page_and_each_has_a_strict_policy(addresses, web):
    for address in addresses:
        response = web.get(address, follow=True)
        # The one errand here has no result yet.
        is_result = resolve(address).url_name.endswith("-result")
        assert response.status_code in (200, 405) or is_result, address
        assert "default-src 'none'" in response["Content-Security-Policy"]
        assert "unsafe" not in response["Content-Security-Policy"]


def test_an_empty_form_is_never_a_fault(addresses, web):
    for address in addresses.keys() - {reverse("sign-out"), reverse("sample")}:
        assert web.post(address).status_code < 500, address


def test_a_viewer_is_told_why_they_cannot_decide(writer, viewer):
    writer.review("Pay within 30 days.", about("30 days"))
    response = viewer.post(reverse("let-stand", args=[writer.document.pk, 1]), {"reason": "Fine"})
    assert response.status_code == 403
    assert "needs the editor role" in response.text
    assert viewer.get(reverse("reviewers")).status_code == 403


def test_only_a_whole_link_signs_in(owner, client):
    token = access.sign_in_token(owner)
    assert "stet link" in client.get(reverse("sign-in-link", args=[token[:-1]])).text
    assert client.get("/").status_code == 302
    client.get(reverse("sign-in-link", args=[token]))
    assert client.get("/").status_code == 200


def test_a_form_without_its_token_is_explained(owner):
    strict = Client(enforce_csrf_checks=True)
    strict.force_login(owner.user)
    assert "form has expired" in strict.post(reverse("new-document"), {"text": "Hello."}).text


def test_health_follows_the_database(db, client, monkeypatch):
    def away():
        raise OperationalError

    assert client.get("/health").status_code == 200
    monkeypatch.setattr(Team.objects, "exists", away)
    assert client.get("/health").status_code == 503


def test_a_fault_gets_a_page_without_its_details(web, monkeypatch):
    monkeypatch.setattr("reviewapp.web.lookup.member", lambda _: 1 / 0)
    web.raise_request_exception = False
    response = web.get("/")
    assert response.status_code == 500
    assert "fault of its own" in response.text
    assert "ZeroDivision" not in response.text
