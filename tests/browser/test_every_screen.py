import pytest
from axe_playwright_python.sync_playwright import Axe

PAGES = ("text", "findings", "history", "passes/1", "report", "settings", "review")


def faults_of(page):
    # The report's frame runs no script, so axe would wait for it in vain.
    found = Axe().run(page, options={"iframes": False, "resultTypes": ["violations"]})
    faults = [
        (page.url, violation["id"], violation["nodes"][0]["html"])
        for violation in found.response["violations"]
        if violation["impact"] in ("serious", "critical")
    ]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append((page.url, "wider than the screen"))
    return faults


@pytest.mark.parametrize(("scheme", "width"), [("light", 1440), ("dark", 390)])
def test_every_screen_is_accessible_and_fits(page, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    page.get_by_role("button", name="Try the sample").click()
    page.wait_for_url("**/findings/")
    sample, faults = page.url.removesuffix("findings/"), []
    for address in [*(f"{sample}{name}/" for name in PAGES), "/reviewers/", "/nowhere/", "/"]:
        page.goto(address)
        faults += faults_of(page)
    page.get_by_label("Or paste the text").fill(f"# {'Long' * 40}\n\nשלום עולם")
    for button, address in (("Continue", "**/review/"), ("Review", "**/paste/")):
        page.get_by_role("button", name=button, exact=True).click()
        page.wait_for_url(address)
        faults += faults_of(page)
    assert not faults
