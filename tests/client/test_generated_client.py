import subprocess
from pathlib import Path

import pytest

from tests.support.fixtures import sqlite_only
from tests.support.processes import fresh_environment
from tests.support.serving import serving
from tests.support.shared import ROOT

GENERATOR = ROOT / "build" / "generator" / "bin"

pytestmark = [pytest.mark.client, sqlite_only]


def test_a_generated_client_takes_a_complaint_to_an_issued_credit_and_an_approved_reply(
    api, ledger, tmp_path
):
    assert GENERATOR.is_dir(), "run `make test-client`, which installs the generator"
    options = {"cwd": tmp_path, "env": fresh_environment() | {"PYTHONPATH": str(tmp_path)}, "check": True}
    # Its hooks only format what it wrote.
    (tmp_path / "config.yaml").write_text("post_hooks: []")
    (tmp_path / "openapi.json").write_bytes(api.http.get("/openapi.json").content)
    with serving(ledger) as address:
        generate = [GENERATOR / "openapi-python-client", "generate", "--path", "openapi.json"]
        generate += ["--output-path", "generated", "--meta", "none", "--config", "config.yaml"]
        subprocess.run([*generate, "--fail-on-warning"], **options)
        tokens = [api.agent.token, api.manager.token, api.bridge.token]
        subprocess.run(
            [GENERATOR / "python", Path(__file__).with_name("story.py"), address, *tokens], **options
        )

    assert [one["amount"] for one in api.auditor.get("/compensations", status="issued")["items"]] == [
        "600.00"
    ]
    assert [one["status"] for one in api.auditor.get("/replies", status="approved")["items"]] == ["approved"]
