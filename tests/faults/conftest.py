import pytest

from tests.support.held_reviewer import HeldReviewer
from tests.support.office import Office

# Seconds. Shorter, and a busy machine could cost a live worker its lease.
LEASE = "6"


@pytest.fixture
def reviewer(model):
    held = HeldReviewer(model)
    yield held
    held.allow()


@pytest.fixture
def open_office(model, reviewer):
    def opened(installation, teams=(1,), **env):
        installation.env |= {"STET_LEASE_SECONDS": LEASE, **env}
        office = Office(installation, model, teams)
        installation.serve()
        return office

    return opened


@pytest.fixture
def office(installation, open_office):
    return open_office(installation)
