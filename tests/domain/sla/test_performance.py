from datetime import date
from decimal import Decimal

from domain.sla.performance import performance
from domain.sla.periods import Period
from tests.domain.sla.given import at, case, contract, late, outage, target, ticket

MAY = Period.around(date(2026, 5, 1), "month")
CREDITS = [{"metric": "response", "percent_per_breach": 1}]
JUNE_FIRST = at("2026-06-01T00:00Z")


def test_month_counts_the_tickets_opened_in_it():
    cases = [
        case(late("A", resolved_at=at("12:00")), late("April", "2026-04-30")),
        case(ticket("B", response_time_h=1, resolved_at=at("10:00")), ticket("C", status="Closed")),
        case(ticket("D", response_time_h=0), outages=[outage("O", "00:00", "07:26:24")]),
    ]
    report = performance(cases, [contract(credits=CREDITS, uptime={"percent": 95})], MAY, JUNE_FIRST, {})
    assert (report.tickets, report.resolved, report.mean_minutes_to_resolve) == (4, 2, 120)
    [line] = report.attainment
    assert (line.met, line.missed, line.unknown, line.percent) == (2, 1, 1, Decimal("66.6666"))
    assert (report.uptime_percent, report.totals[0].amount) == (99, 120)


def test_amending_or_closing_leaves_last_month_unchanged():
    original = contract(credits=CREDITS, targets=[target(), target("8h", "resolution")])
    amended = contract(targets=[target("90 days")], effective_from=date(2026, 6, 5))
    closed = ticket().revised_by(ticket(status="Closed", priority="P4"), at("2026-06-05T10:00Z"))
    before = performance([case(ticket())], [original], MAY, JUNE_FIRST, {})
    after = performance([case(closed)], [original, amended], MAY, at("2026-07-01T00:00Z"), {})
    assert before.totals[0].amount == 120
    assert (after.rows, after.totals) == (before.rows, before.totals)
    assert [line.missed for line in after.attainment] == [1, 1]
