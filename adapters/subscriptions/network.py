"""The sockets under a webhook: only to addresses that the guard has passed, and only until a deadline."""

import ssl
import time
from typing import Any

import httpcore

from adapters.subscriptions.destinations import Guard


class GuardedNetwork(httpcore.NetworkBackend):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._deadline = 0.0

    def allow(self, seconds: float) -> None:
        """For a whole attempt. A timeout on each read would let a receiver drip its answer for ever."""
        self._deadline = time.monotonic() + seconds

    def time_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise httpcore.TimeoutException
        return left

    def connect_tcp(self, host: str, port: int, *_: Any, **__: Any) -> httpcore.NetworkStream:
        addresses = self._guard.addresses(host)
        failure: Exception = httpcore.ConnectError()
        for tried, address in enumerate(addresses):
            share = self.time_left() / (len(addresses) - tried)
            try:
                return _TimedStream(httpcore.SyncBackend().connect_tcp(address, port, share), self)
            except (httpcore.ConnectError, httpcore.ConnectTimeout) as error:
                failure = error
        raise failure


class _TimedStream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, network: GuardedNetwork) -> None:
        self._stream, self._network = stream, network

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._network.time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._network.time_left())

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        secured = self._stream.start_tls(ssl_context, server_hostname, self._network.time_left())
        return _TimedStream(secured, self._network)

    def close(self) -> None:
        self._stream.close()

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
