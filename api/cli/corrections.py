"""Exporting what people said of the reader's marks."""

from argparse import Namespace
from pathlib import Path

from adapters.folders import write_files
from adapters.reports.corrections import corrections_csv
from api.cli.arguments import Parsers, runs
from api.cli.ledger import operator_call
from api.cli.running import note
from application.findings.corrections import list_corrections
from projections.findings.wording import counted


def register(parsers: Parsers) -> None:
    parser = runs(parsers["corrections"], _export)
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="the CSV file to write")


def _export(options: Namespace) -> None:
    with operator_call() as call:
        corrections = list_corrections(call)
    write_files(options.out.parent, {options.out.name: corrections_csv(corrections)})
    note(f"Wrote {counted(len(corrections), 'labelled text')} to {options.out}")
