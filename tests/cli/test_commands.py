import subprocess
import sys

from tests.support.clients import Client
from tests.support.shared import ROOT


def test_token_create_prints_a_token_and_nothing_else(cli, api):
    run = cli("token", "create", "Dana", "--role", "agent", "--role", "Legal")
    [token] = run.out.splitlines()
    assert (Client(api.http, token).get("/me")["roles"], run.err) == (["agent", "legal"], "")
    assert "is not among agent" in cli("token", "create", "Dana", "--role", "operator", status=2).err


def test_help_loads_no_server_database_or_model():
    script = (
        "import sys, contextlib; from api.cli.main import main\n"
        "with contextlib.suppress(SystemExit): main(['--help'])\n"
        "print({'fastapi', 'sqlalchemy', 'torch', 'uvicorn'} & set(sys.modules))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True
    )
    assert "analyze" in printed.stdout
    assert printed.stdout.endswith("set()\n")
