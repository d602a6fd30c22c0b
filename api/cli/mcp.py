"""The MCP server over standard input."""

from argparse import Namespace

import anyio

from api.cli.arguments import Parsers, runs
from api.settings import Settings, variable
from domain.refusals import InvalidInput


def register(parsers: Parsers) -> None:
    runs(parsers["mcp"], _relay)


def _relay(_: Namespace) -> None:
    from api.mcp.relay import Relay  # The SDK is slow to import.

    settings = Settings()
    if not settings.token:
        raise InvalidInput("is not set. Make a token with `caseledger token create`", variable("token"))
    anyio.run(Relay(settings.url, settings.token).serve)
