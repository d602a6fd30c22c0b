"""Posts webhooks with httpcore, which follows no redirect and takes no proxy from the environment."""

import base64
import hmac
import socket
import ssl
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial

import httpcore

from adapters.subscriptions.destinations import Endpoint, Guard
from adapters.subscriptions.network import GuardedNetwork
from adapters.web import parse_retry_after
from application.subscriptions.ports import DestinationNotAllowed, Failure, Poster

_MAX_ANSWER_BYTES = 65_536
_TROUBLES = (httpcore.TimeoutException, httpcore.NetworkError, httpcore.ProtocolError, OSError)


def signed_headers(secrets: Sequence[str], id: str, timestamp: int, body: bytes) -> dict[str, str]:
    content = f"{id}.{timestamp}.".encode() + body
    keys = (base64.b64decode(secret.removeprefix("whsec_")) for secret in secrets)
    signatures = (f"v1,{base64.b64encode(hmac.digest(key, content, 'sha256')).decode()}" for key in keys)
    return {"webhook-id": id, "webhook-timestamp": str(timestamp), "webhook-signature": " ".join(signatures)}


class HttpWebhooks:
    def __init__(self, guard: Guard, timeout: float) -> None:
        self._guard, self._timeout = guard, timeout
        self._tls = ssl.create_default_context()

    def check(self, url: str) -> list[str]:
        host = Endpoint.parse(url).host
        try:
            self._guard.addresses(host)
        except OSError:
            return [f"{host} does not resolve now. Deliveries are retried, and its address is checked then."]
        return []

    @contextmanager
    def connect(self) -> Iterator[Poster]:
        network = GuardedNetwork(self._guard)
        with httpcore.ConnectionPool(ssl_context=self._tls, network_backend=network) as pool:
            yield partial(self._post, network, pool)

    def _post(
        self,
        network: GuardedNetwork,
        pool: httpcore.ConnectionPool,
        url: str,
        secrets: Sequence[str],
        id: str,
        body: bytes,
    ) -> Failure | None:
        endpoint = Endpoint.parse(url)
        address = httpcore.URL(
            scheme=endpoint.scheme, host=endpoint.host, port=endpoint.port, target=endpoint.target
        )
        headers = signed_headers(secrets, id, int(time.time()), body) | {
            "Host": endpoint.authority,
            "Content-Type": "application/cloudevents+json; charset=utf-8",
            "User-Agent": "Caseledger",
        }
        network.allow(self._timeout)
        try:
            with pool.stream("POST", address, headers=list(headers.items()), content=body) as answer:
                _discard_body(answer)
        except DestinationNotAllowed as refusal:
            return Failure(refusal.code)
        except _TROUBLES as error:
            return Failure(_code_of(error))
        if 200 <= answer.status < 300:
            return None
        wait = next((value for name, value in answer.headers if name.lower() == b"retry-after"), b"")
        return Failure(f"http_{answer.status}", parse_retry_after(wait.decode("latin-1")))


def _discard_body(answer: httpcore.Response) -> None:
    """Only the status counts. A short body is read all the same, so that the connection can serve again."""
    size = 0
    with suppress(*_TROUBLES):
        for chunk in answer.iter_stream():
            if (size := size + len(chunk)) > _MAX_ANSWER_BYTES:
                return


def _code_of(error: Exception) -> str:
    cause = error.args[0] if error.args else None
    if isinstance(error, httpcore.TimeoutException):
        return "timeout"
    if isinstance(error, socket.gaierror):
        return "unknown_host"
    if isinstance(cause, ssl.SSLError):
        return "certificate_not_trusted" if isinstance(cause, ssl.SSLCertVerificationError) else "tls_failed"
    return "unreachable" if isinstance(error, httpcore.ConnectError) else "no_answer"
