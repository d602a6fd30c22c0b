import pytest
from sqlalchemy import text

from application.cases.opening import NewCase, open_case
from domain.refusals import Unavailable

TAKEOVERS = {
    "other indexes": "UPDATE bookmarks SET value = 'of the next release' WHERE name = 'indexes'",
    "a newer schema": "UPDATE alembic_version SET version_num = '9999'",
}


@pytest.mark.parametrize("takeover", TAKEOVERS.values(), ids=TAKEOVERS)
def test_a_node_that_outlived_an_upgrade_writes_nothing_and_is_not_ready(api, takeover):
    account, agent = api.account(), api.agent
    with api.ledger.store.engine.connect() as db:
        count = text("SELECT count(*) FROM events")
        before = db.scalar(count)
        db.execute(text(takeover))
        problem = agent.refused(503, "/cases", {"account_id": account, "title": "Ovens lose heat"})
        with pytest.raises(Unavailable, match="Restart this process"):
            open_case(api.operator, NewCase(account_id=account, title="Ovens lose heat"))
        assert (problem["code"], db.scalar(count)) == ("release_changed", before)
    assert [api.http.get(probe).status_code for probe in ("/healthz", "/readyz")] == [200, 503]


def test_a_worker_that_outlived_an_upgrade_leaves_the_jobs_to_the_new_release(api, clock):
    api.ticket(api.case(), hours=None, opened_at="2026-06-01T08:00:00Z")
    clock.advance(days=2)
    with api.ledger.store.engine.connect() as db:
        db.execute(text(TAKEOVERS["other indexes"]))
        with pytest.raises(Unavailable, match="Restart this process"):
            api.work()
        assert set(db.scalars(text("SELECT attempts FROM jobs"))) == {0}


def test_a_rebuild_by_the_same_release_stops_nobody(api, cli):
    case = api.case()
    cli("rebuild")
    assert api.ticket(case)["outcome"] == "created"
