import json
from datetime import date, datetime
from decimal import Decimal

import pytest

from adapters.tables.reader import read_table, stream_rows
from application.readers.ports import File, ReadOptions, UnreadableFile
from application.readers.rows import Numbered, ProductRow
from tests.support.shared import CASES, needs_shared

pytestmark = needs_shared

EXPORTS = ["zendesk.csv", "freshdesk.csv", "jira_cloud.csv", "servicenow.csv", "salesforce_data_export.csv"]
EXPORTS += ["zh_tickets.csv", "two_tables.xlsx", "bad_rows.csv"]


def expected(name):
    return json.loads((CASES / "exports/expected.json").read_bytes())["files"][name]


def imported(name, **options):
    with (CASES / "exports" / name).open("rb") as source:
        results = list(stream_rows(source, "tickets", ReadOptions(timezone="UTC", **options)))
    tickets = [result.value for result in results if isinstance(result, Numbered)]
    return tickets, [result.row for result in results if not isinstance(result, Numbered)]


def assert_same(tickets, wanted):
    def typed(field, value):
        if value is None or field in ("ticket_id", "priority"):
            return value
        return Decimal(str(value)) if field == "response_time_h" else datetime.fromisoformat(value)

    assert [{field: getattr(ticket, field) for field in wanted[0]} for ticket in tickets] == [
        {field: typed(field, value) for field, value in ticket.items()} for ticket in wanted
    ]


def evidence(path):
    contents = read_table(File("upload", (CASES / path).read_bytes()), ReadOptions())
    assert (contents.unread, contents.rejected) == (None, ())
    return [row.value for row in contents.rows]


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_expected_tickets(name):
    tickets, rejected = imported(name)
    assert_same(tickets, expected(name)["tickets"])
    assert rejected == expected(name)["rejected_rows"]


@pytest.mark.parametrize("order", ["dmy", "mdy"])
def test_ambiguous_dates_need_the_flag(order):
    with pytest.raises(UnreadableFile, match=r"row 2.*day first or month first.*--date-order"):
        imported("ambiguous_dates.csv")
    tickets, _ = imported("ambiguous_dates.csv", date_order=order)
    assert_same(tickets, expected("ambiguous_dates.csv")["tickets_with_date_order"][order])


def test_the_second_table_on_a_sheet_is_read_as_evidence():
    products = [row for row in evidence("exports/two_tables.xlsx") if isinstance(row, ProductRow)]
    assert [(p.name, float(p.defect_rate_percent), float(p.industry_average_percent)) for p in products] == [
        tuple(product.values()) for product in expected("two_tables.xlsx")["defect_rates"]
    ]


def test_the_company_is_the_account_and_the_customer_its_contact():
    (account,) = evidence("xr500/day1/customer_crm.csv")
    assert (account.name, account.contacts[0].name) == ("Ruijin Technology", "Zhang Ming")
    assert (account.annual_value, account.nps, account.tier) == (120000, Decimal("3.2"), "platinum")
    assert account.purchase_channel.startswith("TechZone Plus (")


def test_each_table_of_a_case_is_recognised_without_its_name():
    assert [t.response_time_h for t in evidence("xr500/day1/ticket_history.csv")] == [18, 22, 20, 26, 12, 30]
    assert evidence("xr500/day2/complaint_tickets.csv")[-1].account == "Ms. Li"
    assert evidence("xr500/day1/defect_rates.csv")[0].defect_rate_percent == 8
    parties = [message.party for message in evidence("xr500/day1/messages.csv")]
    assert parties == ["management", "product", "engineering", "customer"]


def test_key_accounts_are_read_with_the_facts_in_their_notes():
    last = evidence("key-accounts/customers.json")[-1]
    assert (last.name, last.aliases) == ("Hisense Video", ("Hisense Visual Technology",))
    assert (last.renewal_date, last.satisfaction, last.manager) == (date(2026, 4, 30), "low", "Kevin Liu")
    transactions = evidence("key-accounts/transactions.json")
    assert sum(t.amount if t.type == "revenue" else -t.amount for t in transactions) == 9_880_000
    assert evidence("key-accounts/inbox.json")[0].sender == "contact@xinyuan.example"


def test_no_other_sample_is_taken_for_a_table():
    paths = [path for folder in ("mail", "contracts", "xr500") for path in (CASES / folder).rglob("*.*")]
    others = [
        File(p.name, p.read_bytes()) for p in paths if p.is_file() and p.suffix not in (".csv", ".json")
    ]
    assert [file.name for file in others if read_table(file, ReadOptions())] == []
