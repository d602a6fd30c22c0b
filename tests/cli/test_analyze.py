import pytest
from sqlalchemy import select

from adapters.ledger import tables
from tests.support.fixtures import sqlite_only
from tests.support.folders import Folder, Outputs
from tests.support.shared import CASES, needs_shared

DAY_1 = {
    "sla_breach",
    "non_authorized_channel",
    "sla_exemption_clause",
    "engineering_blame_shift",
    "high_defect_rate",
    "sales_overcommit",
    "sarcasm_detected",
}
DAY_2 = DAY_1 | {"social_media_risk", "systemic_issue", "firmware_bug_confirmed"}
P2 = "response_time_p2"


@pytest.fixture
def analyze(cli, tmp_path):
    def run(folder, *flags, case="harbour", as_of="2026-05-19T11:00:00+01:00", status=0):
        run.last = cli(
            "analyze", folder, "--case", case, "--as-of", as_of, "--out", "out", *flags, status=status
        )
        return Outputs(tmp_path / "out") if (tmp_path / "out").exists() else None

    return run


@pytest.fixture
def day1(tmp_path):
    return Folder.example(tmp_path, "day1")


@pytest.fixture
def day2(tmp_path):
    return Folder.example(tmp_path, "day2")


def stored_records(api):
    with api.ledger.store.reading() as session:
        return b"\n".join(session.db.scalars(select(tables.events.c.record))).decode().lower()


@needs_shared
def test_xr500_gives_the_known_results_and_again_adds_no_event(analyze, api, monkeypatch):
    # The models have tests of their own, and would make this one slow.
    monkeypatch.setattr("adapters.media.extras.find_spec", lambda _: None)
    days = [(CASES / "xr500" / f"day{n}", f"2026-03-{23 + n}T09:00:00+08:00") for n in (1, 2)]
    first, second = (analyze(folder, case="xr500", as_of=as_of) for folder, as_of in days)
    assert (first.types, first.credit) == (DAY_1, [(P2, 2, 1200, "pending_legal")])
    assert (second.types, second.credit) == (DAY_2, [(P2, 2, 1200, "no")])
    assert [len(first.findings), len(second.findings)] == [7, 10]
    assert "18,000" in first.report
    assert "TK-007" not in [ticket["ticket_id"] for ticket in api.agent.get("/cases/xr500/tickets")["items"]]

    position = api.position
    assert [analyze(folder, case="xr500", as_of=as_of).findings for folder, as_of in days] == [
        second.findings
    ] * 2
    assert api.position == position
    records = stored_records(api)
    assert not [
        word for word in ("zhang", "ruijin", "ms. li", "zhao", "xiao", "efficient") if word in records
    ]


def test_example_runs_over_two_days_and_survives_a_rebuild(analyze, cli, api, day1, day2):
    first, second = analyze(day1), analyze(day2)
    assert (first.types, first.credit) == (DAY_1, [(P2, 2, 1260, "pending_legal")])
    assert (second.types, second.credit) == (DAY_2, [(P2, 2, 1260, "no")])
    assert {row["finding_id"] for row in first.findings} < {row["finding_id"] for row in second.findings}

    def answers():
        cases = api.auditor.get("/cases")["items"]
        views = (f"/cases/{case['id']}/{view}" for case in cases for view in ("findings", "sla", "timeline"))
        dated = {view: {} if view.endswith("timeline") else {"as_of": "2026-05-20"} for view in views}
        return [cases, *(api.auditor.get(view, **when) for view, when in dated.items())]

    before = answers()
    cli("rebuild")
    assert answers() == before
    assert len(before[0]) == 2
    records = stored_records(api)
    assert not [
        word for word in ("duarte", "harbour", "moinho", "conti", "triumph", ".eml") if word in records
    ]


@sqlite_only
def test_other_names_give_the_same_findings(analyze, day1):
    for old, new in {
        "Harbour Bakeries": "青岛面包",
        "Ines": "Wanjiru",
        "PV-40": "QX-9000",
        "H-17": "F-303",
    }.items():
        day1.replace(old, new)
    outputs = analyze(day1)
    assert outputs.types == DAY_1
    assert "青岛面包" in outputs.report


@sqlite_only
def test_third_breach_raises_the_credit(analyze, day1):
    day1.replace("2026-04-28 16:05", "2026-04-28 16:06")
    assert analyze(day1).credit == [(P2, 3, 1890, "pending_legal")]


@sqlite_only
def test_authorised_channel_triggers_no_exclusion(analyze, day1):
    outputs = analyze(day1.replace("Brightline Wholesale", "KILNWORKS DIRECT"))
    assert outputs.types == DAY_1 - {"non_authorized_channel", "sla_exemption_clause"}
    assert outputs.credit == [(P2, 2, 1260, "no")]


@sqlite_only
def test_legal_ruling_the_other_way_leaves_the_count_and_no_money(analyze, day1, day2):
    analyze(day1)
    outputs = analyze(day2.replace("exclusion_applies: false", "exclusion_applies: true"))
    assert outputs.credit == [(P2, 2, 0, "yes")]
    assert "relayed" in outputs.sla[0]["note"]


@sqlite_only
def test_no_complaint_gives_no_finding(analyze, day1):
    day1.without("complaint.eml", "messages.csv", "tickets.csv").replace(
        "Brightline Wholesale", "Kilnworks Direct"
    )
    day1.append("one.csv", "ticket_id,date,issue,priority,response_time_h\n1,2026-05-04,PV-25 manual,P2,1\n")
    outputs = analyze(day1)
    assert (outputs.findings, outputs.sla) == ([], [])


@sqlite_only
def test_files_are_known_by_content_and_both_days_may_come_at_once(analyze, day1, day2):
    for number, path in enumerate(sorted([*day1.path.iterdir(), *day2.path.iterdir()], key=str)):
        path.rename(day1.path / f"{number:02}.dat")
    outputs = analyze(day1)
    assert (outputs.types, outputs.credit) == (DAY_2, [(P2, 2, 1260, "no")])


@sqlite_only
def test_bad_row_is_named_and_the_others_load(analyze, day1):
    outputs = analyze(day1.replace("2026-03-24 03:10", "the other day"), status=1)
    assert "tickets.csv: row 3: " in analyze.last.err
    assert outputs.credit == [(P2, 2, 1260, "pending_legal")]


@sqlite_only
def test_malformed_terms_are_named_and_count_once_mended(analyze, day1):
    assert analyze(day1.replace("within: 12h", "within: soonish"), status=1).credit == [
        ("incomplete", 0, 0, "no")
    ]
    assert "terms.yaml: stored, but unread: " in analyze.last.err
    assert analyze(day1.replace("soonish", "12h")).credit == [(P2, 2, 1260, "pending_legal")]


@sqlite_only
def test_changed_terms_replace_those_that_they_overlap(analyze, day1):
    analyze(day1)
    assert analyze(day1.replace('"84000"', '"100000"')).credit == [(P2, 2, 1500, "pending_legal")]


@sqlite_only
def test_unreadable_file_is_stored_and_named(analyze, api, day1):
    (day1.path / "scan.pdf").write_bytes(b"%PDF-1.7 cut off here")
    assert "scan.pdf" in analyze(day1).report
    assert "scan.pdf: stored, but unread" in analyze.last.err
    assert "scan.pdf" in [file["name"] for file in api.agent.get("/cases/harbour/evidence")["items"]]


@sqlite_only
def test_contract_of_another_account_is_refused_and_nothing_recorded(analyze, api, day1, tmp_path):
    analyze(day1)
    position = api.position
    other = Folder.example(tmp_path, "day1", "other").replace("Harbour Bakeries", "Quayside Mills")
    analyze(other, status=1)
    assert "terms.yaml: the contract is with 'Quayside Mills Ltd'" in analyze.last.err
    analyze(day1, "--account", "Quayside Mills", status=1)
    assert api.position == position


@sqlite_only
def test_folder_that_names_no_account_asks_for_one(analyze, api, day1):
    day1.without("terms.yaml", "crm.csv")
    assert analyze(day1, status=1) is None
    assert "--account" in analyze.last.err
    assert api.position == 0
    assert "sarcasm_detected" in analyze(day1, "--account", "Harbour Bakeries").types


@sqlite_only
def test_outputs_inside_the_folder_are_not_taken_as_evidence(cli, api, day1):
    cli("analyze", day1, "--out", day1)
    position = api.position
    assert "nothing was recorded" in cli("analyze", day1, "--out", day1.path / "out").out
    assert (api.position, api.agent.get("/cases/day1")["key"]) == (position, "day1")


@sqlite_only
@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["missing"], 1, "missing: there is no such folder"),
        (["day1/crm.csv"], 1, "is not a folder"),
        (["day1", "--out", "day1/crm.csv/out"], 1, "--out"),
        (["day1", "--case", "a/b"], 1, "no slash"),
        (["day1", "--as-of", "yesterday"], 2, "is not a date or time"),
        (["day1", "--timezone", "Mars/Olympus"], 2, "unknown time zone"),
    ],
)
def test_wrong_call_gets_a_message_and_records_nothing(cli, api, day1, arguments, status, message):
    assert message in cli("analyze", *arguments, status=status).err
    assert api.position == 0


@sqlite_only
def test_json_is_one_document(cli, day1):
    assert len(cli("analyze", day1, "--json").json["findings"]) == len(DAY_1)


@sqlite_only
@pytest.mark.parametrize("channel", ["Kilnworks Direct - noted at signing", "unknown"])
def test_remark_or_missing_channel_triggers_no_exclusion(analyze, day1, channel):
    day1.replace("Brightline Wholesale", channel, "crm.csv")
    day1.replace("We need:", "We bought the ovens from Kilnworks Ltd. We need:")
    assert analyze(day1).credit == [(P2, 2, 1260, "no")]


@sqlite_only
@pytest.mark.parametrize("person", ["Dr Ines Duarte", "I. D. <ines.duarte@harbourbakeries.example>"])
def test_ticket_under_a_contacts_name_is_not_another_customers(analyze, api, day1, day2, person):
    analyze(day1)
    assert analyze(day2.replace("Moinho Velho", person)).types == DAY_2 - {"systemic_issue"}
    assert api.agent.get("/cases/harbour/tickets/4426")["ticket_id"] == "4426"


@sqlite_only
def test_outputs_are_known_by_content(analyze, api, day1):
    (day1.path / "tickets.csv").rename(day1.path / "sla_analysis.csv")
    first = analyze(day1)
    assert first.credit == [(P2, 2, 1260, "pending_legal")]
    for output in first.path.iterdir():
        output.rename(day1.path / f"Copy of {output.name}")
    position = api.position
    analyze(day1)
    assert api.position == position


@sqlite_only
def test_two_versions_of_the_terms_need_different_starts(analyze, api, day1):
    richer = (day1.path / "terms.yaml").read_text().replace("84000", "168000")
    (day1.path / "a.yaml").write_text(richer)
    analyze(day1, status=1)
    assert "a.yaml and terms.yaml give different terms" in analyze.last.err
    assert api.position == 0
    (day1.path / "a.yaml").write_text(richer.replace("starts: 2026-01-01", "starts: 2026-05-01"))
    assert sum(amount for _, _, amount, _ in analyze(day1).credit) == 630 + 1260


@sqlite_only
def test_tickets_that_cannot_be_judged_are_not_reported_as_owing_nothing(analyze, day1):
    report = analyze(day1.replace(",High,", ",,", "tickets.csv")).report
    assert "A credit may be owed" in report
    assert "no credit is owed" not in report.partition("## Decisions")[0]


@sqlite_only
def test_letter_without_headers_names_the_product(analyze, day1):
    letter = (day1.path / "complaint.eml").read_text().partition("\n\n")[2]
    (day1.without("complaint.eml", "tickets.csv", "messages.csv").path / "letter.txt").write_text(letter)
    assert {"sarcasm_detected", "high_defect_rate"} <= analyze(day1).types


@sqlite_only
def test_crm_file_with_no_row_for_the_account_is_named(analyze, day1):
    analyze(day1.replace("Harbour Bakeries Ltd", "Padarias do Porto", "crm.csv"))
    assert "crm.csv: No row is for 'Harbour Bakeries Ltd'" in analyze.last.err
