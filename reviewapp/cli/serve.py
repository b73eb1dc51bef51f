"""The commands that run the web app and its workers."""

import os
import signal
import sys
import threading
import webbrowser
from typing import TYPE_CHECKING, Any

import click

from reviewapp.cli.boot import boot
from reviewapp.core import limits
from reviewapp.core.errors import Refused

if TYPE_CHECKING:
    from reviewapp.models import Member

DEFAULT_PORT = 8765
_PORTS_TRIED = 20


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), help=f"Default: {DEFAULT_PORT}, if free.")
@click.option("--host", default="127.0.0.1", help="Default: this computer only.")
@click.option("--no-browser", is_flag=True, help="Print the sign-in link without opening it.")
@click.option("--no-link", is_flag=True, help="Print and open no link: for output that is logged.")
def serve(port: int | None, host: str, no_browser: bool, no_link: bool) -> None:
    """Start the web app."""
    owner = boot(serves_pages=True)
    from django.conf import settings

    from reviewapp import tasks

    ports = range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED) if port is None else [port]
    server = _listen(host, list(ports))
    listening = getattr(server, "effective_port", None) or server.effective_listen[0][1]
    address = _sign_in_link(owner, int(listening))
    if not settings.REDIS_URL:
        tasks.start_sweeper()
    how = "Run `stet link` to sign in." if no_link else f"Open this link to sign in:\n\n  {address}"
    click.echo(f"Stet is running. {how}\n\nCtrl-C stops it.")
    if not (no_browser or no_link):
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    server.run()


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=DEFAULT_PORT)
def link(port: int) -> None:
    """Print a new link that signs the owner in."""
    click.echo(_sign_in_link(boot(), port))


@click.command()
@click.option("--concurrency", type=click.IntRange(1, 64), default=4, help="Passes at once.")
def worker(concurrency: int) -> None:
    """Run passes from the queue. Needs REDIS_URL."""
    boot()
    from django.conf import settings

    from reviewapp import tasks

    if not settings.REDIS_URL:
        raise Refused("A worker needs REDIS_URL. Without it, `stet serve` runs passes by itself.")
    # Django's checks load every page's code, which a worker never uses.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    tasks.start_sweeper(concurrency)
    # Threads: a pass mostly waits for a model, and they share one copy of litellm.
    options = ["--pool=threads", f"--concurrency={concurrency}", "--loglevel=WARNING"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    tasks.celery.worker_main(["--quiet", "worker", *options, *alone])


def _listen(host: str, ports: list[int]) -> Any:
    from django.conf import settings
    from django.core.wsgi import get_wsgi_application
    from waitress.server import create_server

    application = get_wsgi_application()
    options: dict[str, Any] = {
        "threads": 8,
        "ident": "Stet",
        # Above the limits, so that Stet's own message names the one that was passed.
        "max_request_body_size": 20 * limits.FILE_BYTES,
        # Behind a proxy that ends TLS, requests are as secure as the public address says.
        "url_scheme": "https" if settings.STET_URL.startswith("https://") else "http",
    }
    cause = ""
    for port in ports:
        try:
            return create_server(application, host=host, port=port, **options)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
    raise Refused(f"Stet can't listen on {host}, port {ports[0]}: {cause}. Choose another --port.")


def _sign_in_link(owner: "Member", port: int) -> str:
    from django.conf import settings
    from django.urls import reverse

    from reviewapp.services.access import sign_in_token

    site = settings.STET_URL or f"http://127.0.0.1:{port}"
    return site + reverse("sign-in-link", args=[sign_in_token(owner)])
