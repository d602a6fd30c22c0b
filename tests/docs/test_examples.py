"""Runs each page's examples as written, in the folder that the manual's index tells a reader to set up."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, chdir
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch
from zipfile import ZipFile

import pytest

from api.cli.main import main
from api.composition import open_ledger
from api.settings import Settings
from tests.docs.pages import INDEX, PAGES, blocks
from tests.support.clients import Cli
from tests.support.processes import fresh_environment
from tests.support.serving import serving

SERVER = "http://127.0.0.1:8000"
# Other blocks install, measure, never end, or need another service. test_names.py still checks their flags.
LOCAL_LINE = re.compile(
    r"$|[ #]|(CASELEDGER_HOME=\w+ )?caseledger (?!serve)|curl (?!-N)|(echo|printf|api|field)\b|[A-Z]+="
)


def is_local(block):
    return "://" not in block.replace(SERVER, "") and all(map(LOCAL_LINE.match, block.splitlines()))


SCRIPTS = {page: script for page in PAGES if (script := "".join(filter(is_local, blocks(page, "sh"))))}
# Starting Python for each command would take minutes, so the shell hands each one to the test's process.
PRELUDE = f"""
set -eo pipefail
shopt -s inherit_errexit
exec 3>&1 4<&0 >printed </dev/null
python() {{ "{sys.executable}" -S "$@"; }}
curl() {{ command curl --silent --show-error --fail-with-body --noproxy '*' "$@"; }}
caseledger() {{
    cat >.input; printf '%s\\0' "$CASELEDGER_HOME" "$@" >.arguments
    echo >&3; read -r -u 4 _; cat .output
}}
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    with chdir(folder), patch.dict(os.environ, fresh_environment(), clear=True):
        for line in blocks(INDEX, "sh")[0].splitlines()[:2]:
            assert main(line.partition("#")[0].split()[1:]) == 0
    return folder


@pytest.fixture
def caseledger(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(shutil.copytree(example, tmp_path / "folder"))
    with patch.dict(os.environ, fresh_environment(), clear=True):
        yield Cli(capsys)


def run_in_bash(script, caseledger):
    """Any command that fails, or request that is refused, fails the test. Gives what was printed."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["bash", "-c", PRELUDE + script], **pipes) as shell:
        try:
            for _ in shell.stdout:
                home, *arguments = Path(".arguments").read_text().split("\0")[:-1]
                with (
                    Path(".input").open() as piped,
                    patch("sys.stdin", piped),
                    patch.dict(os.environ, CASELEDGER_HOME=home),
                ):
                    Path(".output").write_text(caseledger(*arguments).out)
                print(file=shell.stdin, flush=True)
        finally:
            shell.stdin.close()
    assert shell.returncode == 0, Path("printed").read_text()[-1000:]
    return Path("printed").read_text()


@pytest.mark.skipif(not shutil.which("curl") or not shutil.which("bash"), reason="needs bash and curl")
@pytest.mark.parametrize("page", SCRIPTS)
def test_shell_examples_succeed(page, caseledger):
    script = SCRIPTS[page]
    with ExitStack() as stack:
        if SERVER in script:
            ledger = stack.enter_context(open_ledger(Settings()))
            script = script.replace(SERVER, stack.enter_context(serving(ledger)))
        printed = run_in_bash(script, caseledger)
    assert printed
    if page == "for-month-end.md":
        paid = Counter()
        for row in csv.DictReader(Path("april/billing.csv").read_text("utf-8-sig").splitlines()):
            paid[row["external_id"], row["unit"]] += Decimal(row["amount"])
        assert paid == {("K-201", "EUR"): 1000, ("K-202", "EUR"): 420, ("K-203", "EUR"): 300}
        statements = [path.read_text() for path in Path("april").glob("statement-[A-C]*")]
        assert ["Draft" in statement for statement in statements] == [False] * 3
    if page == "for-regulated-complaints.md":
        check_regulated_complaint(caseledger)
    if page == "for-managers.md":
        answer = json.loads(Path("offer.json").read_text())
        assert json.loads(blocks("compensation.md", "json")[0]).items() <= answer.items()


def check_regulated_complaint(caseledger):
    pack, erased = Path("noor.html").read_text(), caseledger("report", "pack", "CL-2").out
    for words in ("Noor Haddad", "my card payment twice", "Financial Ombudsman Service"):
        assert (words in pack, words in erased) == (True, False)
    assert all("Regulatory deadline (uk_fca): kept<" in page for page in (pack, erased))
    with ZipFile("noor.zip") as export:
        assert any(b"my card payment twice" in export.read(name) for name in export.namelist())
    before, after = (
        {row[2]: row[3] for row in csv.reader(Path(name).read_text().splitlines()) if row[0] == "total"}
        for name in ("return.csv", "after.csv")
    )
    assert (before["upheld"], before["within_3_business_days"], before["redress"]) == ("1", "1", "25.00")
    assert after == before


def test_every_command_of_a_guide_is_run():
    guides = [page for page in PAGES if page.startswith("for-")]
    assert guides
    assert [page for page in guides if SCRIPTS[page] != "".join(blocks(page, "sh"))] == []


def test_no_request_to_the_server_is_left_untried():
    untried = [
        page for page in PAGES for block in blocks(page, "sh") if ":8000/" in block and not is_local(block)
    ]
    assert untried == ["webhooks.md"]  # An event stream has no end.


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page):
    for block in blocks(page, "python"):
        exec(compile(block, page, "exec"), {})


@pytest.mark.parametrize("page", ["policy.md", "erasure.md", "health.md"])
def test_policy_examples_load(page, caseledger):
    caseledger("token", "create", "Dana Okafor", "--role", "manager")
    [policy] = blocks(page, "yaml")
    Path("policy.yaml").write_text(policy)
    assert re.match("Changed|The policy is unchanged", caseledger("policy", "load", "policy.yaml").out)


@pytest.mark.parametrize(
    ("page", "kind"),
    [
        ("evidence.md", "guidance"),
        ("sla.md", "terms"),
        ("contract-extraction.md", "terms"),
    ],
)
def test_terms_and_guidance_examples_are_read(page, kind, caseledger):
    Path("example.yaml").write_text(blocks(page, "yaml")[0])
    assert caseledger("read", "example.yaml", "--json").json["kind"] == kind
