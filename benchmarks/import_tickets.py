"""How `caseledger import tickets` grows with ten times the tickets, end to end.

Run `python -m benchmarks.import_tickets [--tickets N] [--postgres URL]`. The URL is of a server on which it
may create and drop databases.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from uuid import uuid4

import psycopg
from sqlalchemy import make_url

ACCOUNT = "Orla Foods"
TERMS = f"""
account: {ACCOUNT}
annual_value: {{amount: "60000", unit: USD}}
timezone: UTC
targets: [{{clause: "4", metric: response, priority: P2, within: 24h}}]
credits: [{{clause: "7", metric: response, percent_per_breach: "1", cap_percent_per_year: "10"}}]
"""
HEADER = ["Ticket ID", "Subject", "Priority", "Created time", "Response time (h)", "Status", "Company"]


@dataclass(frozen=True)
class Measure:
    seconds: float
    processor_seconds: float
    megabytes: float
    output: bytes


def run(*arguments: object) -> Measure:
    start, command = time.monotonic(), [sys.executable, "-m", "api.cli", *map(str, arguments)]
    with tempfile.TemporaryFile() as output:
        child = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            raise SystemExit(f"caseledger {arguments[0]} failed")
        output.seek(0)
        busy = usage.ru_utime + usage.ru_stime
        return Measure(time.monotonic() - start, busy, usage.ru_maxrss / 1024, output.read())


def write_tickets(path: Path, count: int) -> None:
    """All of one account, with one fault in common. One in ten is open, and two in five are late."""
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(HEADER)
        for number in range(count):
            opened = f"{date(2025, 1, 1) + timedelta(number % 365)} 09:{number % 60:02}Z"
            status, hours = ("Closed", number % 40) if number % 10 else ("Open", "")
            rows.writerow(
                [f"T-{number}", f"PV-40 unit {number} shows H-17", "P2", opened, hours, status, ACCOUNT]
            )


@contextmanager
def fresh_database(server: str | None) -> Iterator[None]:
    if server is None:
        os.environ.pop("CASELEDGER_DATABASE_URL", None)
        yield
        return
    name = f"benchmark_{uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        os.environ["CASELEDGER_DATABASE_URL"] = make_url(server).set(database=name).render_as_string(False)
        try:
            yield
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


def measure(count: int, server: str | None) -> Measure:
    with tempfile.TemporaryDirectory() as name, fresh_database(server):
        folder = Path(name)
        os.environ["CASELEDGER_HOME"] = str(folder / "home")
        (folder / "contract").mkdir()
        (folder / "contract" / "terms.yaml").write_text(TERMS)
        run("analyze", folder / "contract", "--out", folder / "output")
        write_tickets(folder / "tickets.csv", count)
        measured = run("import", "tickets", folder / "tickets.csv", "--json")
    if json.loads(measured.output)["imported"] != count:
        raise SystemExit(f"not all of {count} tickets were imported")
    return measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tickets", type=int, default=5_000, help="the smaller number")
    parser.add_argument("--postgres", metavar="URL", help="measure on PostgreSQL instead of SQLite")
    options = parser.parse_args()
    few, many = (measure(count, options.postgres) for count in (options.tickets, 10 * options.tickets))
    print(
        f"time x{many.seconds / few.seconds:.1f}, "
        f"processor time x{many.processor_seconds / few.processor_seconds:.1f}, "
        f"memory {few.megabytes:.0f} MB to {many.megabytes:.0f} MB, "
        f"{10 * options.tickets / many.seconds:,.0f} tickets/s "
        f"({many.processor_seconds:.0f} processor seconds)"
    )
    if many.seconds > 12 * few.seconds:
        raise SystemExit("Ten times the tickets took more than twelve times as long.")


if __name__ == "__main__":
    main()
