"""How reading time and memory grow with ten times the tickets. Run `python -m benchmarks.read_tables`."""

import csv
import json
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import openpyxl

from adapters.tables.reader import stream_rows
from application.readers.ports import ReadOptions
from application.readers.rows import Numbered

SIZES = (5_000, 50_000)
HEADER = ["Ticket ID", "Subject", "Priority", "Created time", "Response time (h)", "Status", "Company"]


def tickets(count: int) -> Iterator[list[object]]:
    for number in range(count):
        opened = f"{number % 28 + 1:02}/03/2026 09:{number % 60:02}"
        yield [f"T-{number}", f"Unit {number} restarts", "P2", opened, number % 40, "Open", "Orla Foods"]


def write(path: Path, count: int) -> None:
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        for row in (HEADER, *tickets(count)):
            sheet.append(row)
        book.save(path)
    elif path.suffix == ".json":
        path.write_text(json.dumps([dict(zip(HEADER, row, strict=True)) for row in tickets(count)]))
    else:
        with path.open("w", newline="") as file:
            csv.writer(file).writerows((HEADER, *tickets(count)))


def read(path: Path, count: int) -> tuple[float, float]:
    """Processor seconds, and peak resident megabytes on Linux."""
    start = time.process_time()
    with path.open("rb") as source:
        found = sum(isinstance(row, Numbered) for row in stream_rows(source, "tickets", ReadOptions()))
    if found != count:
        raise SystemExit(f"{path.name}: read {found} of {count} tickets")
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    fresh = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, fresh, max_tasks_per_child=1) as pool,
    ):
        for suffix in ("csv", "json", "xlsx"):
            path = Path(folder, f"tickets.{suffix}")
            measured = []
            for count in SIZES:
                pool.submit(write, path, count).result()
                measured.append(pool.submit(read, path, count).result())
            (short, small), (long, large) = measured
            memory = f"memory {small:.0f} MB to {large:.0f} MB"
            print(f"{suffix}: time x{long / short:.1f}, {memory}, {SIZES[1] / long:,.0f} rows/s")


if __name__ == "__main__":
    main()
