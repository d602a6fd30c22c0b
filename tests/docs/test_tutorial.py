import os
import re
import shutil
import sys

import pytest

from tests.support.processes import free_port, fresh_environment, process_group
from tests.support.shared import ROOT

SEPARATOR = "--- next command ---"


def steps(page):
    blocks = "".join(re.findall(r"```console\n(.*?)```", page, re.DOTALL))
    return [step.partition("\n")[::2] for step in re.split(r"^\$ ", blocks, flags=re.MULTILINE)[1:]]


@pytest.mark.skipif(not shutil.which("curl") or not shutil.which("bash"), reason="needs bash and curl")
def test_tutorial_runs_as_written(tmp_path):
    tools = tmp_path / "bin"
    tools.mkdir()
    for name, arguments in {"caseledger": "-m api.cli", "python": ""}.items():
        (tools / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (tools / name).chmod(0o755)
    environment = fresh_environment() | {"PATH": f"{tools}:{os.environ['PATH']}", "PYTHONPATH": str(ROOT)}
    tutorial = steps((ROOT / "docs/tutorial.md").read_text().replace("8000", str(free_port())))
    script = "set -e\n" + "".join(f"{command}\necho '{SEPARATOR}'\n" for command, _ in tutorial) + "wait"

    with (
        (tmp_path / "printed").open("w") as log,
        process_group(["bash", "-c", script], cwd=tmp_path, env=environment, stdout=log) as shell,
    ):
        shell.wait(300)

    printed = (tmp_path / "printed").read_text().split(f"{SEPARATOR}\n")
    assert shell.returncode == 0, tutorial[len(printed) - 1]
    for (command, shown), output in zip(tutorial, printed[:-1], strict=True):
        pattern = ".*".join(re.escape(part.strip()) for part in shown.split("…")) if shown else ".*"
        assert re.fullmatch(pattern, output.strip(), re.DOTALL), (command, output)
