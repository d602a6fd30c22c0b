from datetime import UTC, datetime, timedelta
from random import Random
from uuid import UUID

import pytest

from application.ledger.callers import Caller
from domain.cases.case import Case
from domain.sla.assessment import assess
from projections.dossier import Dossier
from projections.offers import offered_credits
from projections.related_cases import related_cases
from tests.support.clients import TERMS
from tests.support.compensation import credit
from tests.support.fixtures import sqlite_only

TARGETS = [
    {"metric": "response", "priority": "P1", "within": "2h"},
    {"metric": "response", "priority": "P2", "within": "24h"},
    {"metric": "resolution", "within": "4 days"},
    {"metric": "update", "within": "30h"},
]
EACH = {"percent_per_breach": "1"}
CREDITS = {
    "yearly": [{"metric": "response", "cap_percent_per_year": "4"} | EACH],
    "monthly": [{"metric": name, "cap_percent_per_month": "20"} | EACH for name in ("resolution", "update")],
    "attainment": [
        {"metric": "response", "tiers_by": "attainment", "tiers": [{"below": "99", "percent": "5"}]}
    ],
}


def random_ticket(random, number):
    opened = datetime(2026, 3, 20, tzinfo=UTC) + timedelta(random.randrange(50), hours=random.randrange(14))

    def after(*hours):
        moment = opened + timedelta(hours=random.choice(hours))
        return (moment.date() if random.random() < 0.15 else moment).isoformat()

    answers = [{"response_time_h": random.choice([1, 2, 3, 25])}, {"responded_at": after(1, 3, 24, 60)}, {}]
    ends = [{"resolved_at": after(70, 96, 200)}, {"status": "closed"}, {}]
    return {
        "ticket_id": f"T-{number}",
        "priority": random.choice(["P1", "P2", "P2"]),
        "opened_at": after(0),
        **random.choice([{}, {"updates": [after(2, 50)]}]),
        **random.choices(answers, [3, 3, 1])[0],
        **random.choices(ends, [5, 1, 1])[0],
    }


def from_every_case(dossier):
    ledger, as_of = dossier.ledger, dossier.as_of
    return assess(
        dossier.facts,
        dossier.contracts,
        as_of,
        others=lambda: (Dossier(ledger, case, as_of).facts for case in dossier.other_cases),
        offered=offered_credits(ledger, dossier.case.account_id),
    )


def rivals_of(api, path):
    with api.ledger.reading(Caller.system("test")) as ledger:
        dossier = Dossier(ledger, ledger.get(Case, UUID(path.removeprefix("/cases/"))))
        ids = related_cases(ledger, dossier.account.id, dossier.facts, dossier.contracts, ledger.now)
    return [f"/cases/{id}" for id in ids]


@sqlite_only
@pytest.mark.parametrize("credits", CREDITS)
def test_loading_only_the_rivals_changes_no_assessment_now_or_in_the_past(api, credits):
    random, terms = Random(credits), TERMS | {"targets": TARGETS, "credits": CREDITS[credits]}
    account, other = api.account(terms=terms | {"timezone": "Asia/Tokyo"}), api.account("Quay Mills", terms)
    batch = {"items": [random_ticket(random, number) for number in range(24)]}
    items = api.agent.post(f"/accounts/{account}/tickets", batch, "PUT")["items"]
    before = api.position
    for item in items[:5]:
        correction = {"response_time_h": 1, "reason": "Misread."}
        api.manager.post(f"/cases/{item['case_id']}/tickets/{item['ticket_id']}", correction, "PATCH")
    for item, to in ((items[5], other), (items[6], other), (items[6], account)):
        api.manager.post(f"/cases/{item['case_id']}/move", {"account_id": to, "reason": "Misfiled."})
    owed = set()
    for known_at, as_of in ((None, None), (before, None), (None, datetime(2026, 4, 20, tzinfo=UTC))):
        with api.ledger.reading(Caller.system("test"), known_at) as ledger:
            for case in ledger.get_many(Case, (UUID(item["case_id"]) for item in items)):
                dossier = Dossier(ledger, case, as_of)
                assert dossier.sla == from_every_case(dossier)
                owed |= {breach.amount for breach in dossier.sla.breaches}
    assert len(owed) > 1


def test_a_case_that_was_on_time_or_lies_in_another_period_is_not_loaded(api):
    monthly = {"metric": "response", "cap_percent_per_month": "20"} | EACH
    account = api.account(terms=TERMS | {"credits": [monthly]})
    ours, late, on_time, in_march = (api.case(account) for _ in range(4))
    api.ticket(ours, "T-1")
    api.ticket(late, "T-2")
    api.ticket(on_time, "T-3", hours=24)
    api.ticket(in_march, "T-4", opened_at="2026-03-20T09:00:00Z")
    assert rivals_of(api, ours) == [late]


def test_a_case_with_an_outage_or_an_offer_is_always_loaded(api):
    account = api.account()
    ours, down, paid = (api.case(account) for _ in range(3))
    api.ticket(ours, "T-1")
    api.agent.post(f"{down}/outages", {"outage_id": "O-1", "started_at": "2025-01-01T00:00:00Z"})
    api.ticket(paid, "T-2")
    credit(api.manager, paid, 600)
    api.manager.post(f"{paid}/tickets/T-2", {"response_time_h": 1, "reason": "Misread."}, "PATCH")
    assert rivals_of(api, ours) == [down, paid]
