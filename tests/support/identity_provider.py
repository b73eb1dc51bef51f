"""The least of an OpenID Connect provider, on loopback. It vouches for whoever is `person`."""

import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt


class IdentityProvider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.person = f"http://127.0.0.1:{self.server_port}", {}
        self.settings = {
            "STET_OIDC_ISSUER": self.url,
            "STET_OIDC_CLIENT_ID": "stet",
            "STET_OIDC_SECRET": secrets.token_hex(32),
        }
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        asked, url = urlsplit(self.path), self.server.url
        if asked.path == "/authorization":
            query = dict(parse_qsl(asked.query))
            back = urlencode({"code": "code", "state": query["state"]})
            self.send_response(302)
            self.send_header("Location", f"{query['redirect_uri']}?{back}")
            self.end_headers()
        elif asked.path == "/userinfo":
            self._send(self.server.person)
        else:
            ends = {f"{n}_endpoint": f"{url}/{n}" for n in ("authorization", "token", "userinfo")}
            self._send({"issuer": url, "jwks_uri": f"{url}/keys", **ends})

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        claims = {"iss": self.server.url, "aud": "stet", "exp": int(time.time()) + 600}
        token = jwt.encode(claims | self.server.person, self.server.settings["STET_OIDC_SECRET"])
        self._send({"access_token": "access", "token_type": "Bearer", "id_token": token})

    def _send(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
