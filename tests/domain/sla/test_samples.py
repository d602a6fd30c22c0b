import csv
import json
from datetime import date
from uuid import uuid4

import pytest
import yaml

from domain.sla.assessment import Contract, Ruling
from domain.sla.terms import Terms
from domain.sla.tickets import Ticket
from tests.domain.sla.given import LATER, assessed, at, case, clock, target, ticket
from tests.support.shared import CASES, needs_shared

pytestmark = needs_shared
CLOCK_CASES = json.loads((CASES / "sla_clock.json").read_text("utf-8")) if CASES.is_dir() else []


@pytest.mark.parametrize("sample", CLOCK_CASES, ids=lambda sample: sample["id"])
def test_clock_agrees_with_the_sample(sample):
    read = clock(
        ticket(**{name: sample[name] for name in ("opened_at", "pauses", "responded_at")}),
        target(f"{sample['target_minutes']}m", calendar=sample["calendar"]),
        as_of=sample.get("as_of", LATER),
    )
    assert read.due_at.isoformat() == sample["expected"]["due_at"]
    assert read.elapsed_minutes == sample["expected"]["elapsed_minutes"]
    assert read.breached is sample["expected"]["breached"]


def router_complaint(**facts):
    folder = CASES / "xr500" / "day1"
    given = yaml.safe_load((folder / "contract_terms.yaml").read_text("utf-8"))
    del given["account"]
    terms = Terms(**given).resolved()
    terms.check()
    rows = csv.DictReader((folder / "ticket_history.csv").read_text("utf-8-sig").splitlines())
    tickets = [Ticket(opened_at=row.pop("date"), **row) for row in rows]
    complaint = case(*tickets, channels=["A Reseller"], claimed_at=date(2026, 3, 18), **facts)
    return assessed(complaint, Contract(uuid4(), terms), as_of=at("2026-03-19T12:00Z").isoformat())


def test_two_late_responses_earn_one_provisional_row():
    result = router_complaint()
    [row] = result.rows
    assert (row.sla_clause, row.breach_type, row.breach_count) == ("3.2", "response_time_p2", 2)
    assert (row.compensation_amount, row.unit, row.exemption_applies) == (1200, "USD", "pending_legal")
    assert "2 × 0.5% × 120,000 USD = 1,200 USD" in row.note
    assert "provisional" in row.note
    assert [breach.ticket_id for breach in result.breaches] == ["TK-004", "TK-006"]
    assert {read.status for read in result.clocks if read.metric == "update"} == {"unknown"}
    assert [(n.code, n.ticket_id) for n in result.notices] == [("non_binding_target_missed", "TK-006")]
    assert "TF-2026" not in result.model_dump_json()


def test_ruling_against_the_exclusion_leaves_the_credit_owed():
    [row] = router_complaint(rulings={"non_authorized_channel": Ruling(False, relayed=True)}).rows
    assert (row.compensation_amount, row.exemption_applies) == (1200, "no")
    assert "relayed" in row.note
    assert "provisional" not in row.note
