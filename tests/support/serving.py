"""The web application on a real loopback socket, in this process, with no worker."""

from contextlib import contextmanager
from threading import Thread

import uvicorn

from api.rest.app import create_app
from api.server import address_of, listen
from tests.support.receiver import eventually


@contextmanager
def serving(ledger):
    server = uvicorn.Server(uvicorn.Config(create_app(ledger), log_config=None, access_log=False))
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started)
            yield address_of(listener)
        finally:
            server.should_exit = True
            thread.join(20)
