"""Use an installed `stet` as a newcomer would, in the current folder. Run by check-wheel."""

import json
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

DOCUMENT = "# Opening hours\n\nThe the library opens at nine. It closes at [TODO: time].\n"
# Seconds. Generous, for a busy machine: it is only ever waited out when something is broken.
PATIENCE = 120


def require(condition: object, fault: str) -> None:
    if not condition:
        sys.exit(f"The installed wheel is faulty: {fault}")


def run(*command: str, statuses: tuple[int, ...] = (0,)) -> bytes:
    done = subprocess.run(command, stdout=subprocess.PIPE, timeout=PATIENCE)
    require(done.returncode in statuses, f"{' '.join(command[1:])} gave status {done.returncode}")
    return done.stdout


def review_and_report(stet: str) -> None:
    Path("hours.md").write_text(DOCUMENT)
    options = ("--document", "hours", "--reviewer", "checks", "--format", "json")
    result = json.loads(run(stet, "review", "hours.md", *options, statuses=(0, 1)))
    require(result["pass"]["state"] == "done", f"the pass did not finish: {result['pass']}")
    require(result["findings"], "the checks missed a placeholder and a doubled word")
    html = run(stet, "report", "hours", "--format", "html")
    require(b"<html" in html and b"TODO" in html, "the HTML report lacks the placeholder")
    run(stet, "report", "hours", "--format", "pdf", "--output", "report.pdf")
    require(Path("report.pdf").read_bytes().startswith(b"%PDF"), "the PDF report is no PDF")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def printed_link(server: subprocess.Popen[bytes], log: Path, port: int) -> str:
    """Waits until the server has printed its sign-in link and takes connections."""
    deadline = time.monotonic() + PATIENCE
    while True:
        link = re.search(rf"http://(?:127\.0\.0\.1|localhost):{port}/\S+(?=\s)", log.read_text())
        with socket.socket() as probe:
            if link and probe.connect_ex(("127.0.0.1", port)) == 0:
                return link[0]
        alive = server.poll() is None and time.monotonic() < deadline
        require(alive, f"serve gave no working sign-in link:\n{log.read_text()}")
        time.sleep(0.2)


def browse(link: str) -> None:
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())

    def fetch(path: str) -> bytes:
        url = urljoin(link, path)
        with browser.open(url, timeout=PATIENCE) as response:
            # A missing file could otherwise pass by leading to a page.
            require(url == link or response.url == url, f"{path} led to {response.url}")
            return bytes(response.read())

    fetch("/health")
    page = fetch(link).decode()
    require("hours" in page, "the sign-in link's page does not list the reviewed document")
    linked = re.findall(r'(?:href|src)="(/static/[^"#]+)', page)
    require(linked, "the first page links no static file")
    for path in linked:
        require(fetch(path), f"{path} is empty")


def serve(stet: str) -> None:
    port, log = free_port(), Path("serve.log")
    command = (stet, "serve", "--port", str(port), "--no-browser")
    with log.open("wb") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        browse(printed_link(server, log, port))
    except OSError as error:
        require(False, f"{getattr(error, 'url', 'a request')}: {error}\n{log.read_text()}")
    finally:
        server.kill()
        server.wait()


if __name__ == "__main__":
    review_and_report(sys.argv[1])
    serve(sys.argv[1])
    print("The installed wheel reviews, reports and serves.")
