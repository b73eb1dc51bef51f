import pytest

from tests.support.api import Api
from tests.support.refining import NOTICE


@pytest.fixture
def api(owner):
    return Api(owner)


@pytest.fixture
def document(api):
    """The address of the document that `writer` works on."""
    return f"/documents/{api.post('/documents', name='policy', text=NOTICE)['id']}"
