"""The month-end run."""

import re
from argparse import Namespace
from pathlib import Path

from adapters.folders import write_files
from adapters.reports.credit_runs import billing_csv, run_csv, run_markdown, statement_markdown
from api.cli.arguments import Parsers, runs
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from application.credit_runs.paying import RunScope, propose_run
from application.credit_runs.views import CreditRun, read_billing, read_run
from application.ledger.use_cases import Call
from projections.findings.wording import counted


def register(parsers: Parsers) -> None:
    credits = runs(parsers["credits"], _run, json=True)
    credits.add_argument("--month", required=True, metavar="YYYY-MM")
    credits.add_argument(
        "--propose", action="store_true", help="propose what is owed, for a manager to approve"
    )
    credits.add_argument(
        "--out", type=Path, metavar="FOLDER", help="write the run, billing's CSV and the statements here"
    )


def _run(options: Namespace) -> int:
    with operator_call() as call:
        steps = propose_run(call, options.month, RunScope()).items if options.propose else []
        run = read_run(call, options.month)
        if options.out:
            write_files(options.out, _files(call, run))
            note(f"Wrote credits.csv, billing.csv and the statements to {options.out}")
    names = {account.account_id: account.name for account in run.accounts}
    refused = [step for step in steps if step.refusal]
    for step in refused:
        note(f"{names.get(step.account_id, step.account_id)}: nothing was proposed. {step.cause}")
    if options.propose:
        note(f"Proposed {counted(len(steps) - len(refused), 'credit')}.")
    if options.json:
        say_json(run)
    else:
        say(run_markdown(run).rstrip())
    return 1 if refused else 0


def _files(call: Call, run: CreditRun) -> dict[str, bytes]:
    files = {"credits.csv": run_csv(run), "billing.csv": billing_csv(read_billing(call, run.month))}
    for account in (one for one in run.accounts if one.lines or one.issued):
        name = re.sub(r"\W+", "-", account.name)[:50].strip("-")
        files[f"statement-{name}-{account.account_id.hex[:8]}.md"] = statement_markdown(run, account).encode()
    return files
