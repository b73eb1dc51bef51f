"""What the compose file promises. Building and running it needs a Docker engine."""

import re
from pathlib import Path
from urllib.parse import urlsplit

import yaml

from reviewapp.llm.providers import PROVIDERS, key_variables

SERVICES = yaml.safe_load((Path(__file__).parents[1] / "docker-compose.yml").read_text())[
    "services"
]
ENVIRONMENT = SERVICES["web"]["environment"]


def test_only_the_web_app_is_published_and_by_default_on_loopback():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["web"]
    (published,) = SERVICES["web"]["ports"]
    assert published.startswith("${STET_BIND:-127.0.0.1}:")


def test_no_secret_has_a_default():
    secrets = [
        value
        for service in SERVICES.values()
        for name, value in service.get("environment", {}).items()
        if name.endswith(("_KEY", "PASSWORD")) and value is not None
    ]
    assert {value.partition(":?")[0] for value in secrets} == {"${POSTGRES_PASSWORD"}
    assert urlsplit(ENVIRONMENT["DATABASE_URL"]).password is None


def test_every_providers_key_is_passed_on():
    wanted = {variable for provider in PROVIDERS for variable in key_variables(provider.name)}
    assert wanted <= ENVIRONMENT.keys()


def test_every_setting_is_passed_on():
    sources = (Path(__file__).parents[1] / "reviewapp").rglob("*.py")
    named = {
        name for each in sources for name in re.findall(r"STET_[A-Z_]+", each.read_text("utf-8"))
    }
    # The first is Stet's note to itself, and the second the stem of several names.
    assert named - {"STET_NO_PAGES", "STET_OIDC_"} <= ENVIRONMENT.keys()


def test_the_worker_shares_the_web_apps_settings_and_secret():
    assert SERVICES["worker"]["environment"] == ENVIRONMENT
    for name in ("web", "worker"):
        assert f"home:{ENVIRONMENT['STET_HOME']}" in SERVICES[name]["volumes"]


def test_the_web_app_waits_for_the_servers_that_its_settings_name():
    hosts = {urlsplit(ENVIRONMENT[name]).hostname for name in ("DATABASE_URL", "REDIS_URL")}
    assert SERVICES["web"]["depends_on"] == {
        host: {"condition": "service_healthy"} for host in hosts
    }


def test_every_service_has_a_health_check_and_keeps_its_data():
    for service in SERVICES.values():
        assert service["healthcheck"]["test"]
        assert service["volumes"]
