from functools import partial
from uuid import UUID

import pytest
from sqlalchemy import event, text
from sqlalchemy.exc import DBAPIError, OperationalError

from adapters.ledger import group
from application.audit.ports import Notary
from application.ledger.callers import Caller
from application.ledger.use_cases import Call, Receipt, command
from domain.actors import Role
from domain.cases.case import Case, CaseRetitled
from domain.refusals import InvalidInput, Unavailable
from tests.support.fixtures import postgres_only
from tests.support.queueing import queued
from tests.support.statements import statements_of


@command(Role.SYSTEM)
def retitle(tx, case_id, title, then=lambda tx: None) -> Receipt:
    case = tx.get(Case, case_id)
    case.record(CaseRetitled(title=f"{case.title}, {title}"), tx.by)
    tx.save(case)
    tx.enqueue("test", title)
    then(tx)
    return Receipt(id=case.id)


@pytest.fixture
def case(api):
    return api.case(title="Opened")


@pytest.fixture
def together(api, case):
    """Queues one command for each step behind the first, and gives each one's receipt or error."""
    call, case_id = Call(api.ledger, Caller.system("test")), UUID(case.removeprefix("/cases/"))

    def run(*steps):
        works = [partial(retitle, call, case_id, str(number), step) for number, step in enumerate(steps, 1)]
        return queued(api.ledger, partial(retitle, call, case_id, "0"), works)

    return run


def succeed(tx):
    pass


def refuse(tx):
    raise InvalidInput("is wrong", "title")


def refuse_after_writing(tx):
    assert tx.db.scalar(text("SELECT max(position) FROM events")) == tx.position
    refuse(tx)


def break_a_statement(tx):
    tx.db.execute(text("INSERT INTO events SELECT * FROM events"))


def test_waiting_commands_share_a_commit_and_each_sees_those_before(api, case, together):
    before = api.position
    statements = statements_of(api.ledger)
    receipts = together(succeed, succeed)
    assert [receipt.position - before for receipt in receipts] == [1, 2, 3]
    assert statements.count("COMMIT") == 1
    assert api.agent.get(case)["title"] == "Opened, 0, 1, 2"


@pytest.mark.parametrize(
    ("step", "error"),
    [(refuse, InvalidInput), (refuse_after_writing, InvalidInput), (break_a_statement, DBAPIError)],
)
def test_a_failure_is_kept_to_its_own_command(api, case, together, step, error):
    outcomes = together(step, succeed, step)
    assert [isinstance(one, error) for one in outcomes] == [False, True, False, True]
    assert api.agent.get(case)["title"] == api.agent.get("/cases")["items"][0]["title"] == "Opened, 0, 2"
    with api.ledger.store.reading() as session:
        assert set(session.db.scalars(text("SELECT key FROM jobs WHERE kind = 'test'"))) == {"0", "2"}
    api.ledger.ports[Notary].verify().require_ok()


def test_when_the_commit_fails_nobody_is_answered_and_nothing_is_remembered(api, case, together):
    def fail_once(db, cursor, statement, *_):
        if statement == "COMMIT" and not failed:
            failed.append(statement)
            raise OperationalError(statement, None, OSError("The disk is full."))

    failed, agent = [], api.agent
    event.listen(api.ledger.store.engine, "before_cursor_execute", fail_once)
    assert all(isinstance(outcome, Unavailable) for outcome in together(refuse, succeed))
    assert agent.get(case)["title"] == "Opened"
    together(succeed)
    assert agent.get(case)["title"] == "Opened, 0, 1"


@postgres_only
def test_a_lost_connection_fails_the_whole_group_and_frees_the_lock(api, case, together):
    def hang_up(tx):
        tx.db.execute(text("SELECT pg_terminate_backend(pg_backend_pid())"))

    outcomes = together(hang_up, succeed)
    assert [isinstance(outcome, Unavailable) for outcome in outcomes] == [True, True, False]
    assert api.agent.get(case)["title"] == "Opened, 2"


def test_a_command_that_cannot_even_start_frees_the_lock(api, case, together, monkeypatch):
    def fail(db):
        raise OperationalError("SAVEPOINT", None, OSError("The disk is full."))

    with monkeypatch.context() as patch:
        patch.setattr(group, "_set_savepoint", fail)
        assert [isinstance(outcome, Unavailable) for outcome in together(succeed)] == [True, True]
    together()
    assert api.agent.get(case)["title"] == "Opened, 0"
