"""What a cell is taken to mean: dates, amounts, rates, names and notes."""

from datetime import date, datetime
from decimal import Decimal

import pytest

from tests.support.tables import results, rows


@pytest.mark.parametrize(
    "text",
    [
        "Ticket,Opened\nA,03/04/2026\n" + "B,01/01/2026\n" * 200 + "C,25/04/2026",
        "Ticket,Opened,Due\nA,03/04/2026,17/04/2026",
        "Ticket,Opened,Resolved\nA,03/04/2026,01/05/2026",
        "Ticket,Opened (dd/mm/yyyy)\nA,03/04/2026",
    ],
    ids=["last row", "unread column", "order of events", "heading"],
)
def test_anything_in_the_file_may_decide_the_date_order(text):
    assert rows(text)[0].opened_at == date(2026, 4, 3)


@pytest.mark.parametrize(
    ("text", "value", "unit"),
    [
        ('Company,ARR\nOrla,"$120,000"', 120_000, "USD"),
        ("Company;NPS;Annual contract\nOrla;3.2;120.000", 120_000, None),
        ("Empresa;Valor anual\nOrla;1.200,50 €", Decimal("1200.5"), "EUR"),
        ("客户名称,年合同额(万元)\n青禾,250", 2_500_000, "CNY"),
        ("Company,annual_value_usd\nOrla,1.2M", 1_200_000, "USD"),
        ("Company,ARR,Currency\nOrla,120.500,KWD", Decimal("120.5"), "KWD"),
    ],
)
def test_an_amount_keeps_its_size_and_currency(text, value, unit):
    (account,) = rows(text, "accounts")
    assert (account.annual_value, account.unit) == (value, unit)


@pytest.mark.parametrize(("amount", "fix"), [("120.000", "write 120000"), ("¥500", "--unit")])
def test_an_ambiguous_amount_is_not_guessed(amount, fix):
    (rejection,) = results(f"Company,NPS,ARR\nOrla,3.2,{amount}", "accounts")
    assert fix in rejection.reason


@pytest.mark.parametrize(
    "note",
    [
        "Key client | Renewal: 2026-06-30 | Satisfaction: Low | Account manager: Bo Lind",
        "Renews on June 30, 2026. Satisfaction is low. Account manager: Bo Lind.",
        "renewal 2026-06-30, satisfaction 2/5, account manager Bo Lind, key client",
        "续约日期：2026年6月30日；满意度：低；客户经理：Bo Lind",
    ],
)
def test_facts_in_an_accounts_notes_are_read(note):
    (account,) = rows([{"name": "Orla", "notes": note}], "accounts")
    assert (account.renewal_date, account.satisfaction, account.manager) == (
        date(2026, 6, 30),
        "low",
        "Bo Lind",
    )


def test_a_person_who_shares_a_word_with_the_company_stays_a_contact():
    (account,) = rows("Customer name,Company,Tier\nLin Wei,Lin Industries,gold", "accounts")
    assert (account.name, account.contacts[0].name) == ("Lin Industries", "Lin Wei")


def test_a_transactions_direction_comes_from_its_type_or_sign():
    text = (
        "Date,Type,Amount,Customer ID\n2026-05-01,Invoice,90,K1\n2026-05-02,Refund,20,K1\n2026-05-03,,(5),K1"
    )
    found = [(t.type, t.amount, t.account_external_id) for t in rows(text, "transactions")]
    assert found == [("revenue", 90, "K1"), ("expense", 20, "K1"), ("expense", 5, "K1")]


def test_a_credit_is_an_expense_beside_invoices_and_unclear_beside_debits():
    text = "Date,Type,Amount\n2026-05-01,Credit,20\n2026-05-02,{},90"
    assert rows(text.format("Invoice"), "transactions")[0].type == "expense"
    assert "which way" in results(text.format("Debit"), "transactions")[0].reason


def test_a_whole_serial_number_among_times_is_midnight():
    assert rows("Ticket,Opened\nA,46156\nB,46156.5")[0].opened_at == datetime(2026, 5, 14)
    assert rows("Ticket,Opened\nA,46156\nB,46157")[0].opened_at == date(2026, 5, 14)


def test_messages_take_synonyms_for_parties_and_keep_their_text():
    text = "Role,From,Message\nClient,Ana Ruiz <ana@orla.example>,?\n研发部,Bo,None\nR&D team,Cy,product"
    assert [(m.party, m.author, m.sender, m.text) for m in rows(text, "messages")] == [
        ("customer", "Ana Ruiz", "ana@orla.example", "?"),
        ("engineering", "Bo", None, "None"),
        ("engineering", "Cy", None, "product"),
    ]


@pytest.mark.parametrize("cells", ["Defect rate\nZ,0.5%", "Defect rate (%)\nZ,0.5", "defect_rate\nZ,0.005"])
def test_a_rate_is_given_in_percent(cells):
    assert rows(f"Product,{cells}", "products")[0].defect_rate_percent == Decimal("0.5")


def test_servicenows_reference_to_a_company_is_not_its_name():
    incident = {"number": "INC1", "sys_id": "a1", "opened_at": "2026-05-14 09:30:00"}
    assert rows([incident | {"company": {"value": "31bea3d5"}}])[0].account is None
    assert rows([incident | {"company": {"value": "31bea3d5", "display_value": "Oak"}}])[0].account == "Oak"


@pytest.mark.parametrize(
    "facts",
    [
        {"notes": "年合同70万｜续约日期：2026年8月1日｜满意度：中｜客户经理：Kim Aho"},
        {"notes": "ARR: 700k. Contract end date: 2026-08-01. CSAT score 3/5. Managed by Kim Aho."},
        {"yearly_fee": 700000, "expires_on": "2026-08-01", "csat_rating": "medium-high", "am": "Kim Aho"},
    ],
)
def test_crm_facts_are_found_under_their_other_names(facts):
    [row] = rows([{"account_name": "Oak", "primary_email": "ada@oak.example"} | facts], "accounts")
    assert (row.annual_value, row.renewal_date) == (700_000, date(2026, 8, 1))
    assert (row.satisfaction, row.manager, row.contacts[0].email) == ("medium", "Kim Aho", "ada@oak.example")


def test_a_sentence_in_the_fault_column_joins_the_issue():
    lines = "1,2026-05-14,Oven,E-17\n2,2026-05-14,Oven,Ada's unit will not boot\n"
    found = rows(f"Ticket ID,Opened,Issue,Fault\n{lines}")
    assert [(row.issue, row.fault) for row in found] == [
        ("Oven", "E-17"),
        ("Oven\nAda's unit will not boot", None),
    ]
