"""The regulator's return, the cases behind each of its figures, and one case's pack."""

from dataclasses import replace
from datetime import date, datetime
from typing import Any, get_args

from fastapi import Response

from adapters.reports import returns as words
from adapters.reports.registers import register_csv
from api.console.addresses import action, page
from api.console.pages.cases import case_page
from api.console.trends import trend_chart
from api.console.visits import Screen, Visit
from api.parsing import parse_known_at
from api.rest.bodies import download
from api.rest.routes.reports import pack_file
from application.audit.pack import export_pack
from application.ledger.use_cases import Call
from application.reports.measures import Grouping, Measure, Regulator
from application.reports.register import Figure, report_register
from application.reports.returns import report_return
from domain.moments import day_of, parse_moment
from domain.refusals import InvalidInput

MAX_GROUPS = 50


@page("/reports", report_return)
def return_page(visit: Visit) -> Screen | Response:
    report = report_return(_call(visit), *_days(visit), _choice(visit, "regulator", Regulator))
    if visit.asked("format") == "csv":
        return download(words.return_csv(report), "complaints_return.csv", "text/csv")
    charts = {
        "Received, closed and open": trend_chart(report.trend, ("received", "closed", "open"), stacked=False),
        "Verdicts": trend_chart(report.trend, ("upheld", "not_upheld", "no_verdict"), stacked=True),
        "Time to close": trend_chart(report.trend, [*report.total.time_to_close], stacked=True),
    }
    return Screen(
        "reports/return.html",
        report=report,
        regulators=get_args(Regulator),
        charts=charts,
        words=words,
        most=MAX_GROUPS,
    )


@page("/reports/cases", report_register)
def register_page(visit: Visit) -> Screen | Response:
    figure = Figure(
        measure=_choice(visit, "measure", Measure) or "received",
        by=_choice(visit, "by", Grouping),
        name=visit.asked("name") or None,
    )
    register = report_register(_call(visit), *_days(visit), figure=figure)
    if visit.asked("format") == "csv":
        return download(register_csv(register), "complaints_register.csv", "text/csv")
    return Screen(
        "reports/register.html",
        register=register,
        lines=visit.window.of_items(register.items),
        figure=figure,
        asked={name: visit.asked(name) for name in ("from", "to", "known_at", *Figure.model_fields)},
        words=words,
    )


@action("/cases/{case}/pack", export_pack, case_page)
def export_case_pack(visit: Visit, case: str) -> Response:
    return pack_file(export_pack(visit.call, case, bool(visit.sent["legal_advice"])))


def _call(visit: Visit) -> Call:
    known_at: int | datetime | None = None
    if text := visit.asked("known_at"):
        try:
            known_at = parse_known_at(text)
        except ValueError as error:
            raise InvalidInput(str(error), "known_at") from None
    return replace(visit.call, known_at=known_at)


def _days(visit: Visit) -> tuple[date | None, date | None]:
    def day(name: str) -> date | None:
        try:
            return day_of(parse_moment(visit.asked(name))) if visit.asked(name) else None
        except ValueError as error:
            raise InvalidInput(str(error), name) from None

    return day("from"), day("to")


def _choice(visit: Visit, name: str, kind: Any) -> Any:
    if (text := visit.asked(name)) and text not in get_args(kind):
        raise InvalidInput(f"is one of {', '.join(get_args(kind))}", name)
    return text or None
