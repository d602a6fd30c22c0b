import pytest

from tests.support.fixtures import sqlite_only


@sqlite_only
@pytest.mark.parametrize("day", ["0001-01-01", "9999-12-31"])
def test_a_renewal_date_that_stands_for_never_leaves_the_case_readable(api, day):
    account = api.account(renewal_date=day)
    case = api.case(account)
    api.ticket(case)
    for view in ("report", "briefing", "findings", "replay", "bundle"):
        assert api.auditor.request("GET", f"{case}/{view}").status_code == 200, view
    assert api.auditor.get(f"/accounts/{account}/health")["renewal_date"] == day
