"""Starts what the benchmarks measure, each as a process of its own on loopback."""

import json
import os
import platform
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from api.composition import open_ledger
from api.settings import PREFIX, Settings
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from application.principals.tokens import NewToken, create_token
from benchmarks.load import LOOPBACK, Target
from tests.support.postgres import LocalCluster

ROOT = Path(__file__).parent.parent
CASELEDGER = (sys.executable, "-m", "api.cli")

TERMS = {
    "reference": "MSA-1",
    "starts": "2020-01-01",
    "annual_value": {"amount": "600000", "unit": "USD"},
    "timezone": "UTC",
    "targets": [{"clause": "4.1", "metric": "response", "priority": "P2", "within": "24h"}],
    "credits": [
        {"clause": "7", "metric": "response", "percent_per_breach": "0.1", "cap_percent_per_year": "10"}
    ],
    "exclusions": [{"id": "non_authorized_channel", "clause": "9", "authorized_channels": ["Direct"]}],
}


def durable_cluster() -> LocalCluster:
    """With PostgreSQL's own defaults, so a commit waits for the disk."""
    return LocalCluster({"fsync": "on", "full_page_writes": "on", "shared_buffers": "128MB"})


def environment(database_url: str, home: str) -> dict[str, str]:
    """Without the user's own settings, which could name a real ledger or a real service."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith(PREFIX)}
    return kept | {f"{PREFIX}DATABASE_URL": database_url, f"{PREFIX}HOME": home}


@contextmanager
def caseledger(settings: Mapping[str, str], *options: str) -> Iterator[Target]:
    """`caseledger serve` as it comes, with its worker and its request log."""
    with open_ledger(Settings(settings)) as ledger:
        call = Call(ledger, Caller.operator("benchmark"))
        token = create_token(call, NewToken(name="Benchmark", roles=("agent", "manager"))).token
    with _serving([*CASELEDGER, "serve", "--port", "{port}", *options], settings) as port:
        yield Target(port, f"Bearer {token}")


@contextmanager
def floor(database_url: str) -> Iterator[Target]:
    command = [sys.executable, "-m", "uvicorn", "benchmarks.floor:app", "--port", "{port}", "--no-access-log"]
    with _serving(command, os.environ | {"DATABASE_URL": database_url}) as port:
        yield Target(port)


@contextmanager
def helpdesk(python: str, database_url: str, tickets: int, follow_ups: int) -> Iterator[Target]:
    folder = ROOT / "benchmarks" / "peer"
    settings = os.environ | {
        "DATABASE_URL": database_url,
        "DJANGO_SETTINGS_MODULE": "helpdesk_site",
        "PYTHONPATH": str(folder),
    }
    seed = [python, str(folder / "helpdesk_seed.py"), str(tickets), str(follow_ups)]
    token = subprocess.run(seed, env=settings, stdout=subprocess.PIPE, text=True, check=True).stdout.strip()
    site = "django.core.wsgi:get_wsgi_application()"
    with _serving([python, "-m", "gunicorn", site, "--bind", f"{LOOPBACK}:{{port}}"], settings) as port:
        yield Target(port, f"Token {token}")


def machine() -> dict[str, Any]:
    about = Path("/proc/cpuinfo")
    names = (
        [line for line in about.read_text().splitlines() if "model name" in line] if about.exists() else []
    )
    return {
        "processor": names[0].partition(": ")[2] if names else platform.processor(),
        "cores": os.cpu_count(),
        "python": platform.python_version(),
        "load_average": [round(load, 2) for load in os.getloadavg()],
    }


def write_report(path: Path, report: Mapping[str, Any]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(report, indent=2) + "\n")
    print(f"Wrote {path}")


@contextmanager
def _serving(command: Sequence[str], settings: Mapping[str, str]) -> Iterator[int]:
    with socket.create_server((LOOPBACK, 0)) as probe:
        port = probe.getsockname()[1]
    arguments = [part.format(port=port) for part in command]
    with TemporaryFile() as log:
        process = subprocess.Popen(arguments, env=settings, cwd=ROOT, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while not _accepts(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{arguments[2]} did not start: {log.read().decode()[-2000:]}")
                time.sleep(0.1)
            yield port
        except Exception:
            log.seek(0)
            sys.stderr.writelines([line.decode() for line in log if b'"level": "error"' in line][-3:])
            raise
        finally:
            process.terminate()
            try:
                process.wait(40)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _accepts(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
