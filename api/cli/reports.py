"""Reports on service levels, complaints, shared faults and account health."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import TypeVar, get_args

from adapters.audit.html import pack_page
from adapters.reports.health import health_csv, health_markdown
from adapters.reports.registers import (
    register_csv,
    register_markdown,
    shared_faults_csv,
    shared_faults_markdown,
)
from adapters.reports.returns import return_csv, return_markdown
from adapters.reports.service_levels import sla_report_csv, sla_report_markdown
from adapters.staging import replacing
from api.cli.arguments import Commands, Parsers, as_of, known_at, runs
from api.cli.ledger import operator_call
from api.cli.running import note, say, say_json
from application.audit.pack import export_pack
from application.health import report_health
from application.ledger.use_cases import Call, View
from application.reports.measures import Grouping, Measure, Regulator
from application.reports.register import Figure, report_register
from application.reports.returns import report_return
from application.reports.service_levels import report_service_levels
from application.reports.shared_faults import report_shared_faults
from domain.moments import parse_moment

R = TypeVar("R", bound=View)

_FORMAT_OF_SUFFIX = {".csv": "csv", ".json": "json"}


def register(parsers: Parsers) -> None:
    reports = Commands(parsers["report"])
    sla = reports.add("sla", "An account's monthly SLA report", _service_levels, json=True)
    sla.add_argument("--account", required=True, metavar="NAME", help="its name, alias or id")
    sla.add_argument("--month", metavar="YYYY-MM", help="last month by default")
    sla.add_argument("--months", type=int, default=3, metavar="N", help="how many months the trend covers")
    sla.add_argument(
        "--as-of", type=as_of, metavar="TIME", help="read the clocks then, not at the month's end"
    )
    complaints = reports.add("complaints", "The complaints register", _complaints, json=True)
    complaints.add_argument("--account", metavar="NAME", help="only this account's")
    complaints.add_argument("--status", choices=("open", "closed"))
    complaints.add_argument(
        "--measure",
        choices=get_args(Measure),
        default="received",
        metavar="NAME",
        help="list the cases behind this figure of the return, such as upheld",
    )
    complaints.add_argument("--by", choices=get_args(Grouping), help="only one of the return's groups")
    complaints.add_argument("--name", help="that group's; leave it out for the unknown")
    counted = reports.add("return", "The complaints return, for a regulator", _return, json=True)
    counted.add_argument("--regulator", choices=get_args(Regulator), help="whose bands of time to use")
    faults = reports.add("shared-faults", "Faults that several accounts reported", _shared_faults, json=True)
    for parser in (complaints, counted, faults):
        parser.add_argument("--from", dest="first", type=_day, metavar="DATE", help="the first day")
        parser.add_argument("--to", dest="last", type=_day, metavar="DATE", help="the last day")
    for parser in (sla, complaints, counted, faults):
        _add_output_options(parser)

    pack = reports.add("pack", "One case as a printable file, for a regulator", _pack, json=True)
    pack.add_argument("case", metavar="KEY")
    pack.add_argument("--legal-advice", action="store_true", help="include it; it may be privileged")
    pack.add_argument("--out", type=Path, metavar="FILE", help="write it here, as HTML unless it ends .json")
    pack.add_argument("--known-at", type=known_at, metavar="X", help="a ledger position or recorded time")

    health = runs(parsers["health"], _health)
    health.add_argument("--as-of", type=as_of, metavar="TIME", help="the day of the report (default: now)")
    health.add_argument("--known-at", type=known_at, metavar="X", help="a ledger position or a recorded time")
    form = health.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print one JSON document")
    form.add_argument("--format", choices=["markdown", "csv", "json"], help="markdown by default")


def _add_output_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--format", choices=("markdown", "md", "csv", "json"), help="by default as --out ends, else markdown"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="write it here, not to standard output")
    parser.add_argument("--known-at", type=known_at, metavar="X", help="a ledger position or recorded time")


def _day(text: str) -> date:
    try:
        if not isinstance(day := parse_moment(text), datetime):
            return day
    except ValueError:
        pass
    raise ArgumentTypeError(f"{text!r} is not a date; write it like 2026-05-04")


def _service_levels(options: Namespace) -> None:
    wanted = (options.account, options.month, options.months, options.as_of)
    _write(options, lambda call: report_service_levels(call, *wanted), sla_report_csv, sla_report_markdown)


def _complaints(options: Namespace) -> None:
    figure = Figure(measure=options.measure, by=options.by, name=options.name)
    wanted = (options.first, options.last, options.account, options.status, figure)
    _write(options, lambda call: report_register(call, *wanted), register_csv, register_markdown)


def _return(options: Namespace) -> None:
    wanted = (options.first, options.last, options.regulator)
    _write(options, lambda call: report_return(call, *wanted), return_csv, return_markdown)


def _pack(options: Namespace) -> None:
    with operator_call() as call:
        pack = export_pack(replace(call, known_at=options.known_at), options.case, options.legal_advice)
    if options.out:
        is_json = options.out.suffix.lower() == ".json"
        with replacing(options.out) as out:
            out.write((pack.model_dump_json(indent=2) if is_json else pack_page(pack)).encode())
        note(f"Wrote {options.out}")
    if options.json:
        say_json(pack)
    elif not options.out:
        say(pack_page(pack))


def _shared_faults(options: Namespace) -> None:
    days = (options.first, options.last)
    _write(options, lambda call: report_shared_faults(call, *days), shared_faults_csv, shared_faults_markdown)


def _write(
    options: Namespace,
    make: Callable[[Call], R],
    as_csv: Callable[[R], bytes],
    as_markdown: Callable[[R], str],
) -> None:
    with operator_call() as call:
        report = make(replace(call, known_at=options.known_at))
    form = options.format or (options.out and _FORMAT_OF_SUFFIX.get(options.out.suffix.lower()))
    if options.out:
        words = (
            report.model_dump_json(indent=2)
            if form == "json"
            else ""
            if form == "csv"
            else as_markdown(report)
        )
        options.out.write_bytes(as_csv(report) if form == "csv" else words.encode())
        note(f"Wrote {options.out}")
    if options.json or (form == "json" and not options.out):
        say_json(report)
    elif not options.out and form == "csv" and not sys.stdout.isatty():
        sys.stdout.buffer.write(as_csv(report))
    elif not options.out:
        say(
            as_csv(report).decode("utf-8-sig").replace("\r\n", "\n") if form == "csv" else as_markdown(report)
        )


def _health(options: Namespace) -> None:
    with operator_call() as call:
        report = report_health(replace(call, known_at=options.known_at), options.as_of)
    if options.json or options.format == "json":
        say_json(report)
    elif options.format != "csv":
        say(health_markdown(report).rstrip())
    elif sys.stdout.isatty():
        say(health_csv(report).decode("utf-8-sig").replace("\r\n", "\n").rstrip())
    else:
        sys.stdout.buffer.write(health_csv(report))
        sys.stdout.buffer.flush()
