"""Loads the example through the same code as `caseledger analyze`."""

from adapters.folders import load_folder
from api.demo.files import EXAMPLE
from api.points import parse_as_of
from application.intake.analysis import analyze_folder
from application.intake.folder import Folder
from application.ledger.use_cases import Call
from application.principals.tokens import NewToken, create_token
from domain.actors import Role

CASE_KEY = "harbour"

_DAYS = {"day1": "2026-05-18T11:00:00+01:00", "day2": "2026-05-19T11:00:00+01:00"}
_ROLES = (Role.MANAGER, Role.AGENT, Role.LEGAL, Role.AUDITOR)


def load_demo(call: Call, address: str) -> str:
    """Gives the lines that say how to get in. Loading again adds only new tokens."""
    for day, as_of in _DAYS.items():
        analyze_folder(call, Folder(load_folder(EXAMPLE / day, (), ()).files, CASE_KEY), parse_as_of(as_of))
    tokens = {role: create_token(call, NewToken(name=f"Demo {role}", roles=(role,))).token for role in _ROLES}
    findings = f"{address}/v1/cases/{CASE_KEY}/findings"
    return "\n".join(
        [
            f"Caseledger is serving the example on {address}",
            "",
            "Its findings:",
            f'  curl -H "Authorization: Bearer {tokens[Role.MANAGER]}" {findings}',
            "",
            f"Tokens, for the API reference at {address}/docs:",
            *(f"  {role:8} {token}" for role, token in tokens.items()),
            "",
            "Press Ctrl+C to stop.",
        ]
    )
