"""A ledger on SQLite, the stand-ins that it talks to, and ways to act on it as its users do."""

import os
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from functools import partial
from io import BytesIO, StringIO, TextIOWrapper
from unittest.mock import patch

from api.cli.main import main
from api.composition import open_ledger
from api.logs import configure_logs
from api.settings import PREFIX, Settings
from tests.support.channels import SECRETS, Channels
from tests.support.clients import Api, Clock
from tests.support.model_server import ModelServer
from tests.support.receiver import Receiver
from tests.support.slack_server import SlackServer
from tests.support.smtp_server import SmtpServer
from tests.support.telegram_server import TelegramServer

MARKER = "quokka"
"""Every name, address and free text of the story holds it, so it shows where such text ends up."""
WHY = {"reason": "Agreed at the Quokka meeting."}


class Stage:
    def __init__(self, folder, stack):
        self.folder, self.clock, self.logs = folder, Clock(), StringIO()
        self.smtp, self.slack, self.telegram, self.receiver = (
            stack.enter_context(kind()) for kind in (SmtpServer, SlackServer, TelegramServer, Receiver)
        )
        self.model = stack.enter_context(ModelServer())
        settings = {"HOME": str(folder / "home"), "FEED_ALLOWED_HOSTS": "127.0.0.1", "LOG_LEVEL": "debug"}
        settings |= (
            SECRETS | self.smtp.settings | self.slack.settings | self.telegram.settings | self.model.settings
        )
        environment = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
        environment |= {PREFIX + name: value for name, value in settings.items()} | {"LOGNAME": "quokka-ops"}
        stack.enter_context(patch.dict(os.environ, environment, clear=True))
        stack.enter_context(redirect_stderr(self.logs))
        configure_logs(Settings())
        self.ledger = stack.enter_context(open_ledger(Settings(), self.clock))
        self.api = Api(self.ledger, stack)
        self.channels = Channels(self.api)

    def cli(self, *arguments, status=0):
        """On the story's clock. What it tells the operator is no log, so only JSON lines are kept."""
        out, err = TextIOWrapper(BytesIO(), "utf-8", write_through=True), StringIO()
        on_our_clock = patch("api.cli.ledger.open_ledger", partial(open_ledger, clock=self.clock))
        with on_our_clock, redirect_stdout(out), redirect_stderr(err):
            code = main([str(argument) for argument in arguments])
        assert status in {None, code}, err.getvalue()
        self.logs.writelines(line for line in err.getvalue().splitlines(True) if line.startswith("{"))
        return out.buffer.getvalue().decode()

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def wait(self, **delta):
        self.api.work()
        self.clock.advance(**delta)
        self.api.work()


@contextmanager
def staged(folder):
    with ExitStack() as stack:
        yield Stage(folder, stack)
