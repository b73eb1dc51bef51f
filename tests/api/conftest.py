import pytest


@pytest.fixture
def api(owner):
    from tests.support.api import Api

    return Api(owner)


@pytest.fixture
def document(api):
    """The address of the document that `writer` works on."""
    from tests.support.refining import NOTICE

    return f"/documents/{api.post('/documents', name='policy', text=NOTICE)['id']}"
