import os
import socket

import pytest

from reviewapp.llm.values import Endpoint
from tests.support.scripted_model import ScriptedModel


@pytest.fixture(autouse=True)
def _no_provider_settings(monkeypatch):
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL", "_AUTH_TOKEN", "_MODEL_TIMEOUT")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def _only_the_tests_own_servers(monkeypatch):
    """Stet contacts no host unasked, so any other connection is stopped and fails the test."""
    own, others = set(), []
    bind, look_up = socket.socket.bind, socket.getaddrinfo

    def noting_bind(self, address):
        bind(self, address)
        own.add(self.getsockname())

    def guarded_look_up(host, port, *args, **kwargs):
        if (host, port) not in own:
            others.append((host, port))
            raise socket.gaierror
        return look_up(host, port, *args, **kwargs)

    monkeypatch.setattr(socket.socket, "bind", noting_bind)
    monkeypatch.setattr(socket, "getaddrinfo", guarded_look_up)
    yield
    assert not others


@pytest.fixture
def server():
    with ScriptedModel() as server:
        yield server


@pytest.fixture
def endpoint(server):
    return Endpoint("scripted", server.url, "sk-typed-0123456789")


@pytest.fixture
def waits(monkeypatch):
    """The seconds that the client would have slept between attempts."""
    slept = []
    monkeypatch.setattr("reviewapp.llm.retries.sleep", slept.append)
    return slept
