"""A real HTTP or HTTPS server on loopback, over a directory, that can be told to misbehave."""

import base64
import re
import ssl
import subprocess
import threading
from contextlib import suppress
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support import tools


class Request(NamedTuple):
    path: str
    headers: dict


class Server:
    """Serves `root` until `stop`. With `tls`, a directory to work in, `certificate` is the file to trust."""

    def __init__(self, root, tls=None):
        self.root = Path(root)
        self.requests = []
        self.login = None  # "USER:PASSWORD", to demand one.
        self.headers = {}  # Path: more headers for its answer.
        self.stopping = threading.Event()
        self._rules = []
        self._server = _Quiet(("127.0.0.1", 0), lambda *args: _Handler(self, *args))
        if tls:
            self.certificate, context = _identity(Path(tls))
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.host = f"127.0.0.1:{self._server.server_port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()

    def on(self, ending, behaviour, times=1_000_000):
        """Let `behaviour(handler)` answer the next requests whose path ends so."""
        self._rules.append([ending, behaviour, times])

    def asked(self, ending):
        return [request for request in self.requests if request.path.endswith(ending)]

    def behaviour_for(self, path):
        for rule in self._rules:
            if path.endswith(rule[0]) and rule[2]:
                rule[2] -= 1
                return rule[1]
        return _Handler.send_file


def answer(status, body=b"", **headers):
    return lambda handler: handler.send_bytes(status, body, headers)


def redirect_to(url):
    return lambda handler: handler.send_bytes(307, b"", {"Location": url + handler.path})


def cut_after(count):
    return lambda handler: handler.send_file(most=count)


def stall_after(count):
    def stall(handler):
        handler.send_file(most=count)
        handler.owner.stopping.wait()

    return stall


def ignore_range(handler):
    handler.send_file(ranges=False)


class _Quiet(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, request, client_address):
        """Clients here are killed, and hang up, on purpose."""


class _Handler(SimpleHTTPRequestHandler):
    def __init__(self, owner, *args):
        self.owner = owner
        super().__init__(*args, directory=owner.root)

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.owner.requests.append(Request(self.path, dict(self.headers)))
        login = self.owner.login
        self.path = urlsplit(self.path).path  # As a proxy it is sent whole URLs, and answers them itself.
        if login and self.headers["Authorization"] != f"Basic {base64.b64encode(login.encode()).decode()}":
            self.send_bytes(401, b"", {"WWW-Authenticate": 'Basic realm="test"'})
        else:
            self.owner.behaviour_for(self.path)(self)

    do_HEAD = do_GET

    def send_bytes(self, status, body, headers):
        self._start(status, {"Content_Length": len(body)} | headers)
        self.wfile.write(body)

    def send_file(self, most=None, ranges=True):
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            return super().do_GET()
        size = path.stat().st_size
        wanted = ranges and re.fullmatch(r"bytes=(\d+)-", self.headers.get("Range", ""))
        start = int(wanted[1]) if wanted else 0
        if wanted and start >= size:
            return self.send_bytes(416, b"", {})
        headers = {"Content-Range": f"bytes {start}-{size - 1}/{size}"} if wanted else {}
        headers |= {"Content-Length": size - start} | self.owner.headers.get(self.path, {})
        self._start(206 if wanted else 200, headers)
        if self.command == "GET" and most != 0:
            with path.open("rb") as file, suppress(ConnectionError):
                self.connection.sendfile(file, start, most)
        return None

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()


def _identity(directory):
    certificate, key = directory / "certificate.pem", directory / "key.pem"
    arguments = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=loopback"
    arguments += " -addext subjectAltName=IP:127.0.0.1"
    command = [tools.tool("ruby", "openssl"), *arguments.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    return certificate, context
