"""The official MCP client, for tests that are not asynchronous."""

import sys
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters, stdio_client
from mcp.client.streamable_http import streamable_http_client

from tests.support.processes import fresh_environment
from tests.support.shared import ROOT


class Assistant:
    """`assistant("tool", …)` expects an answer, and `assistant.refused` a refusal."""

    def __init__(self, portal, client):
        self._portal, self._client = portal, client

    def result(self, tool, arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def __call__(self, tool, /, **arguments):
        result = self.result(tool, arguments)
        assert not result.is_error, result.structured_content
        return result.structured_content

    def refused(self, tool, /, **arguments):
        result = self.result(tool, arguments)
        assert result.is_error, result.structured_content
        return result.structured_content

    @property
    def tools(self):
        return self._portal.call(self._client.list_tools).tools


@asynccontextmanager
async def _over_http(address, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
        Client(streamable_http_client(f"{address}/mcp", http_client=http)) as client,
    ):
        yield client


def _over_stdio(address, token):
    env = fresh_environment() | {"CASELEDGER_URL": address, "CASELEDGER_TOKEN": token}
    program = StdioServerParameters(command=sys.executable, args=["-m", "api.cli", "mcp"], env=env, cwd=ROOT)
    return Client(stdio_client(program, errlog=sys.__stderr__))


@contextmanager
def connected(address, token, transport="http"):
    client = {"http": _over_http, "stdio": _over_stdio}[transport](address, token)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client) as opened:
        yield Assistant(portal, opened)
