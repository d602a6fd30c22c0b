"""Installs into an empty environment outside the checkout, as a user would."""

import json
import re
import subprocess
import sys
import venv

import pytest

from tests.support.folders import Outputs
from tests.support.processes import fresh_environment, process_group
from tests.support.shared import ROOT

pytestmark = pytest.mark.install


def wheel(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--outdir", tmp_path, ROOT], check=True)
    return next(tmp_path.glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_analyze_and_the_demo_run(source, tmp_path):
    venv.create(tmp_path / "venv", with_pip=True)
    pip, caseledger = (tmp_path / "venv/bin" / name for name in ("pip", "caseledger"))
    options = {"cwd": tmp_path, "env": fresh_environment()}
    subprocess.run([pip, "install", "--quiet", "--no-compile", source(tmp_path)], check=True, **options)

    subprocess.run([caseledger, "example", "example"], check=True, **options)
    subprocess.run([caseledger, "analyze", "example/day1"], check=True, **options)
    assert Outputs(tmp_path / "output/day1").credit == [("response_time_p2", 2, 1260, "pending_legal")]

    options["env"]["CASELEDGER_HOME"] = "demo"
    with process_group(
        [caseledger, "serve", "--demo", "--port", "0"], stdout=subprocess.PIPE, **options
    ) as server:
        curl = next(line for line in server.stdout if re.match(r"\s*curl ", line))
        findings = json.loads(subprocess.check_output(curl, shell=True, timeout=60))
        server.terminate()
        assert server.wait(30) == 0
    assert len({finding["finding_type"] for finding in findings["items"]}) == 10
