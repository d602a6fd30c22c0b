"""Serves the tools over standard input, for clients that start a program, by passing them on to a server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp import Client, types
from mcp.client.streamable_http import streamable_http_client
from mcp.server.context import ServerRequestContext
from mcp.server.stdio import stdio_server

from api.mcp.server import as_result, server_with
from api.mcp.tool import refused
from domain.refusals import Unauthenticated, Unavailable

_TIMEOUT_SECONDS = 120


class Relay:
    def __init__(self, url: str, token: str) -> None:
        self._url, self._headers = url.rstrip("/").removesuffix("/mcp"), {"Authorization": f"Bearer {token}"}

    async def serve(self) -> None:
        await self._check()
        server = server_with(self._call_tool, self._list_tools)
        async with stdio_server() as (read, write):
            await server.run(read, write, server.create_initialization_options())

    async def _check(self) -> None:
        try:
            async with httpx2.AsyncClient(headers=self._headers) as http:
                status = (await http.get(f"{self._url}/v1/me")).status_code
        except httpx2.HTTPError:
            raise Unavailable("No Caseledger server answers at CASELEDGER_URL.") from None
        if status == 401:
            raise Unauthenticated("The server does not know CASELEDGER_TOKEN, or it has expired.")
        if status != 200:
            raise Unavailable(f"The server at CASELEDGER_URL answers {status}.")

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[Client]:
        """One for each call, so that a restart of the server does not end the assistant's session."""
        async with (
            httpx2.AsyncClient(headers=self._headers, timeout=_TIMEOUT_SECONDS) as http,
            Client(streamable_http_client(f"{self._url}/mcp", http_client=http)) as client,
        ):
            yield client

    async def _list_tools(self, _: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        async with self._client() as client:
            return types.ListToolsResult(tools=(await client.list_tools()).tools)

    async def _call_tool(
        self, _: ServerRequestContext[Any], asked: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            async with self._client() as client:
                result = await client.call_tool(asked.name, asked.arguments)
        except Exception:
            lost = refused(Unavailable("The server did not answer, or no longer accepts the token."))
            return as_result(lost, True)
        return as_result(result.structured_content, result.is_error)
