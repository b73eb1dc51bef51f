import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.installation import PATIENCE

_NAMES = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, _NAMES)), None)
    if not found:
        pytest.skip("Chromium is not on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=found, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser, installation):
    """Signed in. The test fails if a script does, or if a page breaks its policy or leaves home."""
    installation.serve()
    context = browser.new_context(
        viewport={"width": 1440, "height": 900},
        permissions=["clipboard-read", "clipboard-write"],
        base_url=installation.url,
    )
    context.set_default_timeout(PATIENCE * 1000)
    expect.set_options(timeout=PATIENCE * 1000)
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("request", lambda sent: installation.url in sent.url or faults.append(sent.url))
    page.goto(installation.sign_in_link)
    yield page
    context.close()
    assert not faults
