import pytest
from django.test import Client


def client_of(member):
    client = Client()
    client.force_login(member.user)
    return client


@pytest.fixture
def web(owner):
    return client_of(owner)


@pytest.fixture
def outsider(db):
    from reviewapp.models import Member, Role, Team, User

    user, team = User.objects.create_user("outsider"), Team.objects.create(name="Others")
    return client_of(Member.objects.create(user=user, team=team, role=Role.ADMIN))


@pytest.fixture
def viewer(owner):
    from reviewapp.models import Member, Role, User

    user = User.objects.create_user("viewer")
    return client_of(Member.objects.create(user=user, team=owner.team, role=Role.VIEWER))
