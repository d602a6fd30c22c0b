"""The complaints register: one line for each complaint, as a regulator or an auditor asks for it."""

from datetime import date, datetime

from pydantic import Field

from application.accounts.matching import find_account
from application.cases.scanning import check_days
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from application.reports.lines import RegisterLine, candidates, in_order, lines_of
from application.reports.measures import (
    Grouping,
    Measure,
    Period,
    bands_with,
    group_key,
    group_of,
    measures_of,
)
from domain.cases.case import Status
from domain.model import Model
from domain.refusals import InvalidInput


class Figure(Model):
    """One figure of the return. By default, all that were received."""

    measure: Measure = "received"
    by: Grouping | None = None
    name: str | None = Field(default=None, description="Of the group. Leave it out for the unknown ones.")


class Register(View):
    first: date | None
    last: date | None
    as_of: datetime
    items: list[RegisterLine]


@query(*READERS)
def report_register(
    ledger: Reading,
    first: date | None = None,
    last: date | None = None,
    account: str | None = None,
    status: Status | None = None,
    figure: Figure | None = None,
) -> Register:
    """The complaints received on these days, or those behind another `figure` of the return for them."""
    check_days(first, last)
    figure, period = figure or Figure(), Period(first or date.min, last or date.max)
    if figure.name and not figure.by:
        raise InvalidInput("is needed with a name: product, cause or outcome", "by")
    account_id, bands = find_account(ledger, account).id if account else None, bands_with(figure.measure)
    among = candidates(ledger, first, last, account_id, carried=figure.measure != "received")
    items = in_order(
        line
        for line in lines_of(ledger, among, account_id)
        if status in (None, line.status)
        and figure.measure in measures_of(line, period, bands)
        and (not figure.by or group_key(group_of(line, figure.by, period)) == group_key(figure.name))
    )
    return Register(first=first, last=last, as_of=ledger.now, items=items)
