from decimal import Decimal
from uuid import UUID

import pytest

from application.finance.entries import record_transaction
from application.ledger.use_cases import Upserted, command
from application.readers.rows import TransactionRow
from domain.accounts.account import Account
from domain.actors import Role
from projections.finance import books_of
from tests.support.compensation import issue, pay, propose, step
from tests.support.fixtures import sqlite_only

WHY = {"reason": "Because."}


@pytest.fixture
def account(api):
    return api.account(terms=None)


@command(Role.OPERATOR)
def take(tx, account_id=None, occurrence=1, **facts) -> Upserted:
    row = TransactionRow(**{"type": "revenue", "amount": "900", "unit": "USD", "date": "2026-05-04"} | facts)
    account = account_id and tx.get(Account, UUID(account_id))
    return Upserted(id=tx.by.command_id, outcome=record_transaction(tx, row, account, None, occurrence))


def net(api, account, known_at=None):
    with api.ledger.reading(api.operator.caller, known_at) as ledger:
        return books_of(ledger, UUID(account)).net


def test_an_entry_is_known_by_its_id_and_else_by_its_content(api, account):
    other = api.account("Zed", terms=None)
    assert [
        pay(api.bridge, account)["outcome"],
        pay(api.bridge, account, "inv-1", "900.00")["outcome"],
        pay(api.bridge, account, amount="950")["outcome"],
        pay(api.bridge, other)["outcome"],
        pay(api.bridge, account, None, "10")["outcome"],
        pay(api.bridge, account, None, "10.0")["outcome"],
        take(api.operator, account, occurrence=2, amount="10").outcome,
    ] == ["created", "unchanged", "updated", "created", "created", "unchanged", "created"]
    assert (net(api, account), net(api, other)) == ({"USD": 970}, {"USD": 900})


@sqlite_only
@pytest.mark.parametrize("transaction_id", ["INV-1", None])
def test_importing_again_neither_undoes_nor_doubles_a_correction(api, account, transaction_id):
    row = {"transaction_id": transaction_id, "description": "Annual fee"}
    take(api.operator, **row)
    [entry] = api.agent.get("/transactions", unmatched=True)["items"]
    path = f"/transactions/{entry['id']}"
    api.manager.post(path, {"account_id": account, "amount": "950"} | WHY, method="PATCH")
    assert take(api.operator, **row).outcome == "unchanged"
    assert take(api.operator, account, **row).outcome == "unchanged"
    assert net(api, account) == {"USD": 950}
    api.manager.post(f"{path}/retract", WHY)
    assert take(api.operator, **row).outcome == "unchanged"
    assert (net(api, account), api.agent.get(path)["retracted"]) == ({}, True)


@sqlite_only
@pytest.mark.parametrize("transaction_id", ["INV-1", None])
def test_an_unmatched_entry_is_filed_once_its_account_is_known(api, account, transaction_id):
    row = {"transaction_id": transaction_id, "description": "Harbour Bakeries: annual fee"}
    assert [take(api.operator, id, **row).outcome for id in (None, account)] == ["created", "updated"]
    assert len(api.agent.get("/transactions")["items"]) == 1
    assert net(api, account) == {"USD": 900}


@sqlite_only
@pytest.mark.parametrize("billing_first", [True, False])
def test_a_settled_compensation_is_counted_once(api, account, billing_first):
    case = api.case(account)
    pay(api.bridge, account)
    offer, settlement = propose(api.agent, case, 100), {"billing_reference": "CN-7"}
    assert api.bridge.refused(409, step(case, offer, "settle"), settlement)["code"] == "not_issued"
    issue(api.agent, case, offer)
    api.agent.refused(403, step(case, offer, "settle"), settlement)
    assert len(api.agent.get("/compensations", status="issued", settled=False)["items"]) == 1
    steps = [
        lambda: api.bridge.post(step(case, offer, "settle"), settlement),
        lambda: pay(api.bridge, account, "cn-7", "100", type="expense"),
    ]
    for act in reversed(steps) if billing_first else steps:
        act()
    assert net(api, account) == {"USD": Decimal(800)}
    assert api.agent.get("/compensations", status="issued", settled=False)["items"] == []


@sqlite_only
def test_an_agent_cannot_write_the_books_and_a_correction_keeps_the_past(api, account):
    entry = pay(api.manager, account)
    path, change = f"/transactions/{entry['id']}", {"amount": "950"} | WHY
    api.agent.refused(403, f"/accounts/{account}/transactions", {})
    api.agent.refused(403, path, change, method="PATCH")
    for wrong in ({"amount": None}, {"amount": "1.001"}, {"unit": "XYZ"}):
        api.manager.refused(422, path, wrong | WHY, method="PATCH")
    api.manager.post(path, change, method="PATCH")
    assert [item["amount"] for item in api.agent.get(f"/accounts/{account}/transactions")["items"]] == ["950"]
    assert net(api, account, entry["position"]) == {"USD": 900}
