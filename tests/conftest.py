"""The suite runs on SQLite and threads, or with --postgres on PostgreSQL, Redis and Celery."""

import os
import tempfile
from contextlib import ExitStack

import django
import pytest

from tests.support.installation import Installation
from tests.support.scripted_model import ScriptedModel
from tests.support.servers import NotInstalled, Postgres

_CLEANUP = pytest.StashKey[ExitStack]()
_POSTGRES = pytest.StashKey[Postgres]()
_NEEDS_A_DATABASE = {"db", "transactional_db", "installation", "new_installation"}


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="use PostgreSQL, Redis and Celery")
    parser.addoption("--real-model", metavar="URL", help="also test against this model server")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    config.addinivalue_line("markers", "real_model: runs only with --real-model URL")
    config.addinivalue_line("markers", "only_on(name): runs only on `sqlite` or on `postgres`")
    cleanup = config.stash[_CLEANUP] = ExitStack()
    # Whatever the developer has set up, tests touch none of their data and use none of their keys.
    for name in list(os.environ):
        if name.startswith("STET_") or name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL")):
            del os.environ[name]
    home = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="stet-tests-"))
    os.environ.update(STET_HOME=home, DATABASE_URL="", REDIS_URL="")
    os.environ["DJANGO_SETTINGS_MODULE"] = "reviewapp.settings"
    # Playwright keeps an event loop open in the main thread, which Django takes for async code.
    os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"
    if config.getoption("--postgres"):
        try:
            config.stash[_POSTGRES] = cleanup.enter_context(Postgres())
        except NotInstalled as missing:
            raise pytest.UsageError(str(missing)) from None
        os.environ["DATABASE_URL"] = config.stash[_POSTGRES].url
    from django.conf import settings

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    if not config.getoption("--postgres"):
        # In a file, so that threads share it as they do in use.
        settings.DATABASES["default"]["TEST"] = {"NAME": f"{home}/test.sqlite3"}
    django.setup()


def pytest_unconfigure(config):
    config.stash.get(_CLEANUP, ExitStack()).close()


def pytest_collection_modifyitems(config, items):
    def is_wanted(item):
        if item.get_closest_marker("real_model") and not config.getoption("--real-model"):
            return False
        if only := item.get_closest_marker("only_on"):
            return only.args[0] == ("postgres" if config.getoption("--postgres") else "sqlite")
        stores = item.get_closest_marker("django_db") or _NEEDS_A_DATABASE & {*item.fixturenames}
        return bool(stores) or not config.getoption("--postgres")

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"CI skips nothing: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def new_installation(request, tmp_path_factory):
    """Makes an empty installation on the set-up under test. Use it in a `with`."""
    postgres = request.config.stash.get(_POSTGRES, None)
    return lambda: Installation(tmp_path_factory.mktemp("home"), postgres)


@pytest.fixture
def installation(new_installation):
    with new_installation() as made:
        yield made


@pytest.fixture
def model():
    with ScriptedModel() as scripted:
        yield scripted


@pytest.fixture
def owner(db):
    from reviewapp.services import access

    return access.owner()


@pytest.fixture
def writer(owner):
    """Drives the services as the owner. See `tests.support.writer.Writer`."""
    from tests.support.writer import Writer

    return Writer(owner)
