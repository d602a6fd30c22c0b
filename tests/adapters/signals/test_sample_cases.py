import csv
import json

from adapters.signals.reader import SignalReader
from domain.signals import Party
from tests.support.shared import CASES, needs_shared

pytestmark = needs_shared
read = SignalReader().read


def rows(name):
    with (CASES / "xr500" / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def kinds(marks):
    return {mark.kind for mark in (*marks.signals, *marks.cues)} - {"recurrence", "complaint"}


def by_party(name):
    return {row["party"]: kinds(read(row["text"], Party(row["party"]))) for row in rows(name)}


def test_complaint_mail_is_sarcastic_and_lists_its_demands():
    marks = read((CASES / "xr500/day1/complaint_email.txt").read_text(encoding="utf-8"), Party.CUSTOMER)
    assert kinds(marks) == {"sarcasm"}
    assert {cue.kind for cue in marks.cues} == {"recurrence", "complaint"}
    assert [demand.kind for demand in marks.demands] == ["fix", "explanation", "compensation", "answer"]
    assert [(a.kind, a.amount, a.unit) for a in marks.amounts] == [("contract_value", 18000, "USD")]
    assert marks.topics.products == ("XR-500",)


def test_engineering_shifts_blame_on_day_one_and_confirms_the_bug_on_day_two():
    assert by_party("day1/messages.csv") == {
        "management": {"sales_promise"},
        "product": {"bug_confirmed"},
        "engineering": {"blame_shift", "fix_claimed"},
        "customer": {"churn_threat"},
    }
    assert by_party("day2/messages.csv") == {"engineering": {"bug_confirmed"}}


def test_crm_note_reports_a_post_only_on_day_two():
    notes = [rows(f"day{day}/customer_crm.csv")[0]["Note"] for day in (1, 2)]
    assert [{(s.kind, s.subject) for s in read(note, Party.SUPPORT).signals} for note in notes] == [
        {("churn_threat", None)},
        {("churn_threat", None), ("social_media", "Weibo")},
    ]


def test_key_accounts_show_budgets_losses_and_threats():
    inbox = json.loads((CASES / "key-accounts/inbox.json").read_text(encoding="utf-8"))
    for layout in ("{body}", "{subject}\n\n{body}"):
        marks = [read(layout.format(**mail), Party.CUSTOMER) for mail in inbox]
        assert [(kinds(m), [(a.kind, a.amount, a.unit) for a in m.amounts]) for m in marks] == [
            ({"expansion_intent"}, [("budget", 1_000_000, "CNY")]),
            ({"churn_threat"}, [("loss", 500_000, "CNY")]),
            ({"expansion_intent"}, [("budget", 2_000_000, "CNY")]),
            ({"churn_threat"}, []),
        ]


def test_routine_account_notes_carry_no_signal():
    accounts = json.loads((CASES / "key-accounts/customers.json").read_text(encoding="utf-8"))
    assert [read(account["notes"], Party.SUPPORT).signals for account in accounts] == [()] * 4
