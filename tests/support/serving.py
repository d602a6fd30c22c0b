"""The web application on a real loopback socket, in this process, with no worker."""

from contextlib import contextmanager
from threading import Thread

from api.app import create_app
from api.server import address_of, listen, web_server
from tests.support.receiver import eventually


@contextmanager
def serving(ledger):
    server = web_server(create_app(ledger))
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started)
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join(20)
