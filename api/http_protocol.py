"""uvicorn's fast HTTP parser, with what it lacks: a limit on headers, and a way to decline an upgrade."""

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

MAX_HEAD_BYTES = 128 * 1024
"""Of the request line and the headers together."""


class BoundedProtocol(HttpToolsProtocol):
    _has_head = False
    _bytes_held = 0
    """Those received since the parser last finished a head, or a piece of a body."""
    _declined: bytes | None = None
    """The head of a request that offered an upgrade, without the offer."""

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        self._bytes_held += len(data)
        try:
            while data:
                data = self._feed(data)
        except httptools.HttpParserError:
            if self._bytes_held <= MAX_HEAD_BYTES:
                self.send_400_response("This is not an HTTP request.")
        if self._bytes_held > MAX_HEAD_BYTES:
            self.send_400_response(f"The headers are over the limit of {MAX_HEAD_BYTES // 1024} KiB.")

    def on_message_begin(self) -> None:
        super().on_message_begin()
        self._has_head = False

    def on_header(self, name: bytes, value: bytes) -> None:
        # Trailers would join the headers after a proxy, and we, have judged those.
        if not self._has_head:
            super().on_header(name, value)

    def on_headers_complete(self) -> None:
        self._has_head = True
        self._bytes_held = len(self.url) + sum(len(name) + len(value) + 4 for name, value in self.headers)
        if self._bytes_held > MAX_HEAD_BYTES:
            raise OverflowError
        self._bytes_held = 0
        if self.parser.should_upgrade() and any(name == b"upgrade" for name, _ in self.headers):
            self._declined = self._head_without_upgrade()
        else:
            super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._bytes_held = 0
        super().on_body(body)

    def on_message_complete(self) -> None:
        if self._declined is None:
            super().on_message_complete()

    def _feed(self, data: bytes) -> bytes:
        """Gives what has to be parsed again."""
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            # Java's client and `curl --http2` offer h2c, and the parser would drop their request's body.
            head, self._declined = self._declined, None
            if head is not None:
                self.parser = httptools.HttpRequestParser(self)
                self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
                return head + data[upgrade.args[0] :]
        return b""

    def _head_without_upgrade(self) -> bytes:
        line = b"%b %b HTTP/%b" % (
            self.parser.get_method(),
            self.url,
            self.parser.get_http_version().encode(),
        )
        kept = (b"%b: %b" % header for header in self.headers if header[0] != b"upgrade")
        return b"\r\n".join((line, *kept, b"", b""))
