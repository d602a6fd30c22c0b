"""An amount that managers entered answers only for the breaches that were on record by then."""

import pytest

from tests.api.test_credit_corrections import APRIL, MAY, doubts, down
from tests.api.test_credit_runs import WHY
from tests.support.clients import TERMS
from tests.support.fixtures import sqlite_only
from tests.support.uptime import UPTIME_TERMS

pytestmark = sqlite_only

ASKED = {"amount_to_enter"}


class Clause:
    def __init__(self, api, terms=UPTIME_TERMS, metric="uptime", period="month"):
        other = {"clause": "8", "quote": "We pay for the idle shifts.", "metric": metric, "period": period}
        self.api, self.second = api, api.person("Second", "manager")
        self.account = api.account("Small", terms | {"credits": [], "other_credits": [other]})

    def enter(self, amount, day="2026-04-01"):
        body = WHY | {"clause": "8", "day": day, "amount": amount, "unit": "USD"}
        path = f"/accounts/{self.account}/amounts"
        return f"{path}/{self.api.manager.post(path, body)['id']}/approve"

    def settle(self, amount, day="2026-04-01"):
        self.second.post(self.enter(amount, day))


@pytest.mark.parametrize("amount", ["0", "70"])
@pytest.mark.parametrize("news", ["another", "longer", "retracted"])
def test_news_about_downtime_asks_for_the_amount_again(api, amount, news):
    clause = Clause(api)
    down(api, "A", "04-05", 100)
    clause.settle(amount)
    assert doubts(api, APRIL) == set()

    if news == "retracted":
        api.manager.post("/outages/A/retract", WHY)
    else:
        down(api, *(("B", "04-09") if news == "another" else ("A", "04-05", 101)))
    assert doubts(api, APRIL) == ASKED
    approval = clause.enter(amount)
    assert doubts(api, APRIL) == {"amount_to_approve"}
    clause.second.post(approval)
    assert doubts(api, APRIL) == set()


def test_news_between_entry_and_approval_counts_too(api):
    clause = Clause(api)
    approval = clause.enter("0")
    down(api, "A", "04-05")
    clause.second.post(approval)
    assert doubts(api, APRIL) == ASKED


def test_a_new_id_and_another_periods_outage_are_no_news(api):
    clause = Clause(api)
    down(api, "A", "04-05")
    clause.settle("70")
    api.manager.post("/outages/A/retract", WHY)
    down(api, "A2", "04-05")
    down(api, "B", "05-05")
    assert (doubts(api, APRIL), doubts(api, MAY)) == (set(), ASKED)


def test_a_quarters_amount_holds_in_each_of_its_months(api):
    clause = Clause(api, period="quarter")
    down(api, "A", "04-05")
    down(api, "B", "05-05")
    clause.settle("70")
    assert (doubts(api, APRIL), doubts(api, MAY)) == (set(), set())
    down(api, "C", "05-09")
    assert (doubts(api, APRIL), doubts(api, MAY)) == (set(), ASKED)


def test_a_late_ticket_asks_again_and_one_in_time_does_not(api):
    clause = Clause(api, TERMS, "response")
    api.ticket(api.case(clause.account), hours=30)
    clause.settle("70", "2026-05-01")
    api.ticket(api.case(clause.account), "T-2", hours=1)
    assert doubts(api, MAY) == set()
    api.ticket(api.case(clause.account), "T-3", hours=30)
    assert doubts(api, MAY) == ASKED
