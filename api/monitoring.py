"""A port of its own for metrics, which needs no token, and so still answers when the database does not."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from threading import Thread
from typing import Any
from urllib.parse import urlsplit

import structlog

from api.settings import PREFIX, Settings, checking
from application.ledger.ledger import Ledger
from application.metrics import MEDIA_TYPE, Metrics
from domain.refusals import Unavailable

log = structlog.get_logger()


def parse_address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not (port.isdecimal() and len(port) < 6 and 0 < int(port) < 65536):
        raise ValueError("write it like 9464, 0.0.0.0:9464 or [::]:9464")
    return host.strip("[]") or "127.0.0.1", int(port)


@contextmanager
def monitored(ledger: Ledger, is_alive: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """Serves /metrics and /healthz meanwhile, if an address is set."""
    settings = ledger.ports[Settings]
    if not settings.metrics_address:
        yield
        return
    with checking("metrics_address"):
        host, port = parse_address(settings.metrics_address)
    try:
        server = _Server(host, port, ledger.ports[Metrics], is_alive)
    except OSError as error:
        raise Unavailable(f"Cannot listen on {PREFIX}METRICS_ADDRESS: {error.strerror}.") from None
    with server:
        Thread(target=server.serve_forever, args=(0.2,), daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


class _Server(ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True

    def __init__(self, host: str, port: int, metrics: Metrics, is_alive: Callable[[], bool]) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.metrics, self.is_alive = metrics, is_alive
        super().__init__((host, port), _Handler)

    def handle_error(self, *_: Any) -> None:
        log.warning("scrape_failed")


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def do_GET(self) -> None:
        match urlsplit(self.path).path:
            case "/metrics":
                self._answer(200, self.server.metrics.render())
            case "/healthz" if self.server.is_alive():
                self._answer(200, b"ok\n")
            case "/healthz":
                self._answer(503, b"The worker has stopped looking for jobs.\n")
            case _:
                self._answer(404, b"This port serves /metrics and /healthz.\n")

    def log_message(self, *_: Any) -> None:
        """A path may hold anything, so it is not logged."""

    def _answer(self, status: int, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", MEDIA_TYPE)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)
