"""Short ways to state terms, tickets and cases."""

from datetime import datetime
from decimal import Decimal
from uuid import uuid4

from domain.sla.assessment import CaseFacts, Contract, Outage, assess
from domain.sla.terms import Terms
from domain.sla.tickets import Ticket

OFFICE = {"hours": {day: [["09:00", "17:00"]] for day in ("mon", "tue", "wed", "thu", "fri")}}
LATER = "2027-06-01T00:00Z"


def at(text):
    """`at("10:30")` is on Monday 4 May 2026, in UTC."""
    return datetime.fromisoformat(f"2026-05-04T{text}Z" if len(text) <= 8 else text)


def target(within="1h", metric="response", **more):
    return {"metric": metric, "within": within, **more}


def terms(**given):
    usual = {
        "starts": "2026-01-01",
        "annual_value": {"amount": "12000", "unit": "USD"},
        "targets": [target()],
    }
    return Terms(**usual | given)


def contract(*, confirmed=True, relayed=False, effective_from=None, **given):
    return Contract(uuid4(), terms(**given).resolved(), confirmed, relayed, 1, effective_from)


def ticket(ticket_id="T-1", **given):
    return Ticket(**{"ticket_id": ticket_id, "opened_at": at("09:00")} | given)


def late(ticket_id, day="2026-05-04", **given):
    return ticket(ticket_id, opened_at=f"{day}T09:00Z", response_time_h=2, **given)


def outage(outage_id, start, end, **given):
    return Outage(outage_id=outage_id, started_at=at(start), ended_at=end and at(end), **given)


def case(*tickets, **given):
    return CaseFacts(uuid4(), tickets, **given)


def assessed(facts, *contracts, as_of=LATER, others=(), offered=None):
    amounts = {key: Decimal(amount) for key, amount in (offered or {}).items()}
    return assess(facts, contracts, at(as_of), others=lambda: others, offered=amounts)


def clock(one_ticket, *targets, as_of=LATER, **given):
    version = contract(targets=targets or [target()], **given)
    [only] = assessed(case(one_ticket), version, as_of=as_of).clocks
    return only


def codes(assessment):
    return [notice.code for notice in assessment.notices]


def amounts(assessment):
    return [breach.amount for breach in assessment.breaches]
