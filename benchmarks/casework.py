"""How lists, search and reports slow down as the ledger grows: python -m benchmarks.casework [CASES]

One account's tickets are synced, each into a case of its own; one in a hundred is still open. Figures are
process CPU time on SQLite, in a temporary folder.
"""

import sys
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from tempfile import TemporaryDirectory
from uuid import UUID

from api.composition import open_ledger
from api.settings import Settings
from application.accounts.accounts import NewAccount, put_account
from application.accounts.contracts import record_terms
from application.cases.labelling import Tagging, tag_case
from application.cases.listing import CaseFilter, get_case, list_cases
from application.cases.search import search
from application.cases.tickets import SyncedTicket, TicketBatch, sync_tickets
from application.ledger.callers import Caller
from application.ledger.use_cases import Call
from application.reports.register import report_register
from application.reports.service_levels import report_service_levels
from domain.cases.case import Status
from domain.cases.reviews import FindingType
from domain.sla.terms import Terms
from projections.paging import Window

SMALL, BATCH = 1000, 500
NOW = datetime(2026, 6, 1, tzinfo=UTC)
TERMS = {
    "annual_value": {"amount": "60000", "unit": "USD"},
    "targets": [{"metric": "response", "within": "24h"}],
    "credits": [{"metric": "response", "percent_per_breach": "0.01"}],
}
ISSUES = ("Oven loses heat during the night bake", "Invoice shows the wrong amount", "路由器不断重启")


def ticket(number: int) -> SyncedTicket:
    answered = {"status": "closed", "response_time_h": 30 if number % 20 == 0 else 2}
    facts = {
        "ticket_id": f"T-{number}",
        "issue": f"{ISSUES[number % 3]}, order {number}",
        "opened_at": NOW - timedelta(days=number % 730, hours=1),
    }
    return SyncedTicket.model_validate(facts | (answered if number % 100 else {}))


def fill(call: Call, account_id: UUID, first: int, last: int) -> None:
    for start in range(first, last, BATCH):
        items = tuple(map(ticket, range(start, min(start + BATCH, last))))
        sync_tickets(call, account_id, TicketBatch(items=items))


def seconds(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def measure(call: Call) -> dict[str, float]:
    page = Window(25)
    filters = {
        "list by status": CaseFilter(status=Status.OPEN),
        "list by tag": CaseFilter(tags=["vip"]),
        "list by due time": CaseFilter(due_before=NOW),
        "list by finding": CaseFilter(finding=FindingType.SLA_BREACH),
        "list by common words": CaseFilter(text="oven heat"),
    }
    return {name: seconds(partial(list_cases, call, page, wanted)) for name, wanted in filters.items()} | {
        "search, common words": seconds(lambda: search(call, "不断重启", page)),
        "search, a rare word": seconds(lambda: search(call, "order 777", page)),
        "one case's summary": seconds(lambda: get_case(call, "CL-1")),
        "monthly SLA report": seconds(lambda: report_service_levels(call, "Harbour"), 1),
        "a month's register": seconds(
            lambda: report_register(call, NOW.date() - timedelta(31), NOW.date()), 1
        ),
    }


def main(size: int) -> None:
    with (
        TemporaryDirectory() as home,
        open_ledger(Settings({"CASELEDGER_HOME": home}), lambda: NOW) as ledger,
    ):
        call = Call(ledger, Caller.operator("benchmark"))
        account_id = put_account(call, NewAccount(name="Harbour")).id
        record_terms(call, account_id, Terms.model_validate(TERMS))
        fill(call, account_id, 0, SMALL)
        tag_case(call, f"CL-{SMALL}", Tagging(tags=("vip",)))
        small = measure(call)
        fill(call, account_id, SMALL, size)
        large = measure(call)
    print(f"| Query | {SMALL:,} cases, ms | {size:,} cases, ms | Ratio |\n|---|---|---|---|")
    for name, cost in large.items():
        print(f"| {name} | {small[name] * 1000:,.1f} | {cost * 1000:,.1f} | {cost / small[name]:.1f} |")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
