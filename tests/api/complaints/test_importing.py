import random
from datetime import date, timedelta

import pytest

from tests.support.casework import WHY, events
from tests.support.complaints import HEADER, complaint, counts, deadlines, load, under
from tests.support.fixtures import sqlite_only

IN_TIME = "C-1,Ada Byrne,ada@example.org,Mortgage,2026-01-05,2026-03-02,Upheld,£120.50"
LATE = "C-2,Tom Okoro,tom@example.org,Card,2026-01-05,2026-03-03,Rejected,"
OPEN = "C-3,Mei Lund,mei@example.org,Card,2026-05-20,,,"
CFPB = (
    "Date received,Product,Sub-product,Issue,Sub-issue,Consumer complaint narrative,Company public response,"
    "Company,State,ZIP code,Tags,Consumer consent provided?,Submitted via,Date sent to company,"
    "Company response to consumer,Timely response?,Consumer disputed?,Complaint ID"
)


def test_history_loads_as_it_was_and_a_repeat_changes_nothing(api):
    under(api, "uk_fca")
    assert counts(load(api.manager, IN_TIME, LATE, OPEN)) == (3, 0, 0, 0)
    assert [deadlines(api, key)["uk_fca"] for key in ("C-1", "C-2", "C-3")] == [
        ("2026-03-02", "kept"),
        ("2026-03-02", "kept_late"),
        ("2026-07-15", "open"),
    ]
    first, case = complaint(api, "C-1"), api.agent.get("/cases/C-1")
    assert (first["received_at"], first["closed_at"], first["outcome"]) == (
        "2026-01-05",
        "2026-03-02",
        "upheld",
    )
    assert [(one["how"], one["sent_at"]) for one in first["responses"]] == [("imported", "2026-03-02")]
    assert (first["products"], first["redress"]) == (["Mortgage"], [{"amount": "120.50", "unit": "GBP"}])
    assert (case["closed_at"][:10], case["closing_recorded_at"][:10]) == ("2026-03-02", "2026-06-01")
    assert api.agent.get("/accounts", email="ada@example.org")["items"][0]["id"] == case["account_id"]
    assert len(events(api, "account.earlier_grant_recorded")) == 1
    assert not events(api, "transaction.")
    assert not events(api, "notification.")
    position = api.position
    assert counts(load(api.manager, IN_TIME, LATE, OPEN)) == (0, 0, 3, 0)
    assert api.position == position


@sqlite_only
def test_later_export_changes_what_changed_and_leaves_a_correction(api):
    under(api, "uk_fca")
    load(api.manager, IN_TIME, LATE, OPEN)
    api.agent.post("/cases/C-3/complaint", {"product": "Loan"}, method="PATCH")
    later = (
        IN_TIME.replace("120.50", "80"),
        LATE.replace("03-03", "02-03"),
        OPEN[:-2] + "2026-05-29,Part upheld,",
    )
    assert counts(load(api.agent, later[0])) == (0, 0, 0, 1)
    assert counts(load(api.manager, *later)) == (0, 3, 0, 0)
    assert complaint(api, "C-1")["redress"] == [{"amount": "80.00", "unit": "GBP"}]
    assert len(events(api, "account.earlier_grant_retracted")) == 1
    assert deadlines(api, "C-2")["uk_fca"][1] == deadlines(api, "C-3")["uk_fca"][1] == "kept"
    assert [complaint(api, "C-3")[name] for name in ("products", "outcome")] == [["Loan"], "partly_upheld"]
    assert counts(load(api.manager, "C-1,2026-01-05", header="Ref,Received")) == (0, 0, 1, 0)
    position, older = api.position, load(api.manager, OPEN)
    assert (api.position, "reopen its case" in str(older["warnings"])) == (position, True)
    api.agent.post("/cases/C-3/reopen")
    load(api.manager, OPEN)
    assert deadlines(api, "C-3")["uk_fca"][1] == api.agent.get("/cases/C-3")["status"] == "open"


@sqlite_only
def test_bad_rows_are_reported_by_number_and_the_rest_load(api):
    bad = {
        "C-4,Al Roy,,Card,2026-02-01,2026-01-31,Upheld,": "before the complaint was received",
        "C-5,Al Roy,,Card,2026-02-01,2026-02-03,Sorted,": "'Sorted' is not an outcome",
        "C-6,Al Roy,,Card,2027-02-01,,,": "future",
        "C-7,Al Roy,,Card,2026-02-01,2026-02-03,Upheld,-5": "negative",
        ",Al Roy,,Card,2026-02-01,,,": "missing",
        IN_TIME.replace("Upheld", "Rejected"): "row 2 has the same id",
    }
    result = load(api.manager, IN_TIME, *bad, OPEN)
    assert counts(result) == (2, 0, 0, 6)
    for row, (rejection, words) in enumerate(zip(result["rejected"], bad.values(), strict=True), 3):
        assert rejection["row"] == row
        assert words in rejection["reason"]
    assert len(api.agent.get("/accounts")["items"]) == 2
    assert "another customer's" in load(api.manager, LATE.replace("C-2", "C-1"))["rejected"][0]["reason"]


@sqlite_only
@pytest.mark.parametrize(
    "header",
    [
        "Our Ref,Complainant's name,Contact details,Product/Service,Date of Receipt,Closure Date,Decision,Redress Paid (£)",  # noqa: E501
        "complaint_id,customer_name,customer_email,product,received_on,closed_on,outcome,redress_amount",
        "CASE NO.,CLIENT,E-MAIL,PRODUCT TYPE,DATE RAISED,DATE RESOLVED,FINAL OUTCOME,COMPENSATION",
        "投诉编号,投诉人,邮箱,产品,受理日期,结案日期,处理结果,赔偿金额",
    ],
)
def test_headings_may_be_spelt_otherwise(api, header):
    load(api.manager, IN_TIME)
    result = load(api.manager, IN_TIME, header=header)
    assert (counts(result), result["columns"][0]["unused"]) == ((0, 0, 1, 0), [])


@sqlite_only
def test_register_with_holding_responses_flags_and_slashes(api):
    under(api, "uk_fca_payments")
    header = "Ref,Surname,Received,Holding letter date,Final response date,Status,Upheld?,"
    header += "Vulnerable?,Referred to FOS"
    held = "26/1,Roy,05/01/2026,20/01/2026,13/02/2026,Closed,Y,Yes - bereavement,01/04/2026"
    assert (
        counts(load(api.manager, held, "26/2,Lee,05/01/2026,,13/02/2026,Closed,N,,No", header=header))[0] == 2
    )
    assert deadlines(api, "26-1") == {"uk_fca_payments": ("2026-02-23", "kept")}
    assert deadlines(api, "26-2") == {"uk_fca_payments": ("2026-01-26", "kept_late")}
    facts = ("outcome", "vulnerable", "referred", "referred_at")
    assert [complaint(api, "26-1")[name] for name in facts] == ["upheld", True, True, "2026-04-01"]
    assert [complaint(api, "26-2")[name] for name in facts] == ["not_upheld", None, False, None]


@sqlite_only
def test_cfpb_export_has_no_customers_and_no_closing_dates(api):
    under(api, "us_cfpb")
    row = "05/04/26,Mortgage,FHA,Escrow,,,,Example Bank,OH,441XX,Servicemember,N/A,Web,05/06/26,{},N/A,{}"
    answers = ("Closed with explanation,Yes", "Closed with monetary relief,No", "In progress,Yes")
    rows = [row.format(answer, 9001 + n) for n, answer in enumerate((*answers, "Untimely response,No"))]
    assert counts(load(api.manager, *rows, header=CFPB)) == (4, 0, 0, 0)
    assert [deadlines(api, str(key))["us_cfpb"] for key in range(9001, 9005)] == [
        ("2026-05-21", "kept"),
        ("2026-05-21", "kept_late"),
        ("2026-07-05", "open"),
        ("2026-05-21", "overdue"),
    ]
    first = complaint(api, "9001")
    assert (first["is_closed"], first["closed_at"], first["deadlines"][0]["kept_at"]) == (True, None, None)
    assert (first["received_at"], first["cause"], first["outcome"]) == ("2026-05-04", "Escrow", "explanation")
    assert len({case["account_id"] for case in api.agent.get("/cases")["items"]}) == 4
    assert not api.manager.get("/accounts", q="Example Bank")["items"]
    assert counts(load(api.manager, *rows, header=CFPB)) == (0, 0, 4, 0)


@sqlite_only
def test_late_count_is_that_of_the_file_though_the_policy_comes_later(api):
    draw, lines, late = random.Random(5), [], set()
    for n in range(60):
        received, days = date(2025, 9, 1) + timedelta(draw.randrange(150)), draw.randrange(45, 65)
        lines.append(f"R-{n},,,Card,{received},{received + timedelta(days)},Upheld,")
        late |= {f"R-{n}"} if days > 56 else set()
    load(api.manager, *lines, account="Harbour Bakeries")
    under(api, "uk_fca")
    items = api.auditor.get("/reports/complaints")["items"]
    assert {one["key"] for one in items if one["regulatory_status"] != "kept"} == late
    assert {one["status"] for one in items} == {"closed"}


@sqlite_only
def test_retracted_redress_is_no_longer_redress_and_stays_away(api):
    load(api.manager, IN_TIME)
    grants = f"/accounts/{api.agent.get('/cases/C-1')['account_id']}/earlier-grants"
    api.manager.post(f"{grants}/{api.manager.get(grants)['items'][0]['id']}/retract", WHY)
    load(api.manager, IN_TIME.replace("Mortgage", "Loan"))
    assert complaint(api, "C-1")["redress"] == []


@sqlite_only
def test_unknown_heading_that_looks_like_the_closing_date_is_asked_about(api):
    file = {
        "file": (
            "r.csv",
            f"{HEADER.replace('Date closed', 'File closed by us on')}\n{LATE}".replace(" by us", "").encode(),
        )
    }
    assert "--map" in api.manager.refused(422, "/imports/complaints", files=file)["detail"]


@sqlite_only
def test_import_after_an_erasure_brings_nothing_back(api):
    under(api, "uk_fca")
    header, row = f"{HEADER},Details", f"{OPEN},Mei Lund was charged twice"
    load(api.manager, row, header=header)
    case = f"/cases/{api.agent.get('/cases/C-3')['id']}"
    api.admin.post("/erasures", WHY | {"person": "mei@example.org"})
    api.work()
    assert counts(load(api.manager, row, header=header)) == (0, 0, 1, 0)
    assert counts(load(api.manager, row.replace(",,,", ",2026-05-28,Upheld,5"), header=header)) == (
        0,
        1,
        0,
        0,
    )
    assert deadlines(api, case)["uk_fca"][1] == "kept"
    assert "Lund" not in str([api.agent.get(path) for path in (f"{case}/timeline", "/accounts", "/cases")])


@sqlite_only
def test_customers_mail_joins_their_imported_complaint(api):
    load(api.manager, OPEN)
    mail = {"source": "web", "conversation_id": "c", "message_id": "m", "sender": "mei@example.org"}
    api.bridge.post("/webhooks/bridge", mail | {"text": "Any news?"})
    api.work()
    assert [one["text"] for one in api.agent.get("/cases/C-3/messages")["items"]] == ["Any news?"]


@sqlite_only
def test_cells_that_read_like_headings_stay_cells(api):
    header = "No,Customer,Product,Category,Received,Status,Vulnerable,FOS,Outcome"
    rows = (
        "1,Al Roy,Service,Service,2026-01-05,Closed,No,No,Upheld",
        "2,Di Lee,Account,Contact,2026-01-06,Received,No,No,",
    )
    assert counts(load(api.manager, *rows, rows[0].replace("1,", "3,", 1), header=header)) == (3, 0, 0, 0)
