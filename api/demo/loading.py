"""Loads the example through the same use cases as `caseledger analyze` and the API."""

import json
import sys

from adapters.folders import load_folder
from api.console.addresses import ROOT
from api.demo import EXAMPLE
from api.demo.desk import Desk
from api.demo.stories import STORIES
from api.parsing import parse_as_of
from application.accounts.accounts import list_accounts
from application.accounts.lookup import AccountFilter
from application.analyze import Folder, analyze_folder
from application.ledger.use_cases import Call
from application.principals.sessions import create_link_code
from application.principals.tokens import NewToken, authenticate, create_token
from domain.actors import Role
from projections.paging import Window

CASE_KEY = "harbour"

_DAYS = {"day1": "2026-05-18T11:00:00+01:00", "day2": "2026-05-19T11:00:00+01:00"}
_ROLES = (Role.MANAGER, Role.AGENT, Role.LEGAL, Role.AUDITOR)


def load_demo(call: Call, address: str) -> str:
    """Gives the lines that say how to get in. Loading again adds only new tokens."""
    for day, as_of in _DAYS.items():
        analyze_folder(call, Folder(load_folder(EXAMPLE / day, (), ()).files, CASE_KEY), parse_as_of(as_of))
    issued = {role: create_token(call, NewToken(name=f"Demo {role}", roles=(role,))) for role in _ROLES}
    tokens = {role: receipt.token or "" for role, receipt in issued.items()}
    staff = {role: Call(call.ledger, authenticate(call.ledger, tokens[role], "demo")) for role in _ROLES}
    desk = Desk(staff[Role.AGENT], staff[Role.MANAGER], call.ledger.clock())
    for name, tell in STORIES.items():
        if not list_accounts(call, Window(1), AccountFilter(name=name)).items:
            tell(desk, name)
    link = f"{address}{ROOT}/sign-in/link?code="
    findings = f"{address}/v1/cases/{CASE_KEY}/findings"
    return "\n".join(
        [
            f"Caseledger is serving the example on {address}",
            "",
            "Open the console with one of these sign-in links. Each works once:",
            *(f"  {role:8} {link}{create_link_code(call, receipt.id)}" for role, receipt in issued.items()),
            "",
            f"The findings of the case {CASE_KEY}:",
            f'  curl -H "Authorization: Bearer {tokens[Role.MANAGER]}" {findings}',
            "",
            f"Tokens, for signing in again and for the API reference at {address}/docs:",
            *(f"  {role:8} {token}" for role, token in tokens.items()),
            "",
            f"For an assistant, give your MCP client {address}/mcp with the agent's token, or paste this:",
            f"  {_mcp_entry(address, tokens[Role.AGENT])}",
            "",
            "Press Ctrl+C to stop.",
        ]
    )


def _mcp_entry(address: str, token: str) -> str:
    settings = {"CASELEDGER_URL": address, "CASELEDGER_TOKEN": token}
    entry = {"command": sys.executable, "args": ["-m", "api.cli", "mcp"], "env": settings}
    return json.dumps({"mcpServers": {"caseledger": entry}})
