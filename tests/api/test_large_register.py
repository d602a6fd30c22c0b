"""The count here is made from the file's text alone, with none of the product's code."""

import csv
import random
from collections import Counter
from datetime import date, timedelta
from decimal import Decimal

from tests.support.complaints import load, under
from tests.support.fixtures import sqlite_only

HEADER = (
    "Complaint ID,Customer ID,Product,Root cause,Date received,Date closed,Status,Outcome,Redress,"
    "Vulnerable,Referred to ombudsman"
)
TODAY, FIRST, LAST = date(2026, 6, 1), date(2025, 7, 1), date(2025, 12, 31)
BANK_HOLIDAYS = {
    "2025-04-18",
    "2025-04-21",
    "2025-05-05",
    "2025-05-26",
    "2025-08-25",
    "2025-12-25",
    "2025-12-26",
}
OUTCOMES = {
    "Upheld": "upheld",
    "Partially upheld": "partly_upheld",
    "Rejected": "not_upheld",
    "Withdrawn": "withdrawn",
}


def register(size):
    dice = random.Random(19)
    for number in range(size):
        received = date(2025, 3, 1) + timedelta(days=dice.randrange(400))
        closed = received + timedelta(days=dice.choice((0, 2, 3, 4, 5, 6, 20, 55, 56, 57, 90, 500)))
        is_closed, customer = closed < TODAY, dice.randrange(size // 20)
        outcome = dice.choice([*OUTCOMES, ""]) if is_closed else ""
        redress = f"{dice.randrange(1, 90000) / 100:.2f} {dice.choice(('GBP', 'GBP', 'EUR'))}"
        yield ",".join(
            (
                f"C-{number}",
                f"K-{customer}",
                dice.choice(("Loans", "Cards", "Savings", "Mortgages", "")),
                dice.choice(("Fees", "Delay", "Advice", "")),
                str(received),
                str(closed) if is_closed and dice.random() > 0.02 else "",
                "Closed" if is_closed else "Open",
                outcome,
                redress if outcome in ("Upheld", "Partially upheld") and dice.random() < 0.6 else "",
                dice.choice(("Yes", "No", "No", "")),
                dice.choice(("Yes", "No", "No", "No", "")),
            )
        )


def band(received, closed):
    days = [received + timedelta(days=n) for n in range(1, (closed - received).days)]
    worked_in_between = sum(day.weekday() < 5 and str(day) not in BANK_HOLIDAYS for day in days)
    if worked_in_between < 3:
        return "within_3_business_days"
    return "within_8_weeks" if (closed - received).days <= 56 else "over_8_weeks"


def count(rows, first, last):
    counts = Counter()
    for row in rows:
        received, dated = date.fromisoformat(row["Date received"]), row["Date closed"]
        closed = date.max if row["Status"] == "Open" else date.fromisoformat(dated) if dated else received
        counts["open_at_start"] += received < first <= closed
        counts["open"] += received <= last < closed
        if first <= received <= last:
            counts["received"] += 1
            counts["deadline_missed"] += (min(closed, TODAY) - received).days > 56
            counts["vulnerable"] += row["Vulnerable"] == "Yes"
            counts["vulnerability_unknown"] += not row["Vulnerable"]
            counts["referred"] += row["Referred to ombudsman"] == "Yes"
            counts["referral_unknown"] += not row["Referred to ombudsman"]
        if first <= closed <= last:
            verdicts = {"Upheld": "upheld", "Partially upheld": "upheld", "Rejected": "not_upheld"}
            counts.update(["closed", verdicts.get(row["Outcome"], "no_verdict")])
            counts[band(received, closed) if dated else "time_unknown"] += 1
            if row["Redress"]:
                amount, unit = row["Redress"].split()
                counts.update({"with_redress": 1, unit: Decimal(amount)})
    return +counts


def reported(figures):
    names = """open_at_start received closed open upheld not_upheld no_verdict deadline_missed with_redress
        vulnerable vulnerability_unknown referred referral_unknown"""
    paid = {money["unit"]: Decimal(money["amount"]) for money in figures["redress"]}
    return +Counter({name: figures[name] for name in names.split()} | figures["time_to_close"] | paid)


@sqlite_only
def test_return_of_ten_thousand_imported_complaints_equals_a_count_from_the_file(api, monkeypatch):
    # Nobody else waits for the lock, and the pauses for them would be a third of this test's time.
    monkeypatch.setattr(api.ledger.store, "yield_lock", lambda: None)
    lines = list(register(10_000))
    rows = list(csv.DictReader([HEADER, *lines]))
    under(api, "uk_fca")
    loaded = load(api.agent, *lines, header=HEADER)
    assert (loaded["imported"], loaded["rejected"]) == (10_000, [])

    report = api.auditor.get("/reports/complaints/return", **{"from": FIRST, "to": LAST})
    total = count(rows, FIRST, LAST)
    assert len(total) == 19
    assert reported(report["total"]) == total
    assert report["total"]["percent_upheld"] == f"{100 * total['upheld'] / total['closed']:.1f}"
    for part, heading in (("by_product", "Product"), ("by_cause", "Root cause")):
        assert {group["name"] or "": reported(group) for group in report[part]} == {
            name: count([row for row in rows if row[heading] == name], FIRST, LAST)
            for name in {row[heading] for row in rows}
        }
    assert {group["name"]: group["closed"] for group in report["by_outcome"]} == {"still_open": 0} | {
        OUTCOMES.get(name): count([row for row in rows if row["Outcome"] == name], FIRST, LAST)["closed"]
        for name in (*OUTCOMES, "")
    }
    months = [
        (date(2025, n, 1), date(2025 + n // 12, n % 12 + 1, 1) - timedelta(days=1)) for n in range(7, 13)
    ]
    assert [reported(month) for month in report["trend"]] == [count(rows, *month) for month in months]
