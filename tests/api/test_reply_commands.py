import json

import pytest

from api.composition import open_ledger
from api.demo import EXAMPLE
from tests.support.fixtures import sqlite_only
from tests.support.shared import CASES, needs_shared
from tests.support.smtp_server import SmtpServer

pytestmark = sqlite_only

BOSS = "boss@ovens.example"


@pytest.fixture
def mail(monkeypatch, settings):
    with SmtpServer() as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(f"CASELEDGER_{name}", value)
        yield server


@pytest.fixture
def analyze(cli, tmp_path):
    (tmp_path / "policy.yaml").write_text("company_domains: [ovens.example]")
    cli("policy", "load", "policy.yaml")
    return lambda day, to=BOSS, status=0: cli(
        "analyze", EXAMPLE / day, "--case", "k", "--notify", to, status=status
    )


def position(settings):
    with open_ledger(settings) as ledger, ledger.store.reading() as session:
        return session.log.head().position


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "gb18030"])
def test_a_draft_is_checked_alike_in_any_encoding(cli, tmp_path, encoding):
    text = "[Name]，您好：\r\n很遗憾，这是我们固件的缺陷，我们无法同意您的申请。"
    (tmp_path / "draft.txt").write_bytes(text.encode(encoding))
    result = cli("reply", "check", "draft.txt", "--kind", "refusal", "--json", status=1).json
    assert [p["code"] for p in result["problems"]] == [
        "banned_phrase",
        "placeholder",
        "product_fault_admission",
    ]
    assert result["words"] == 25


@needs_shared
def test_each_sample_draft_gets_exactly_its_problems(cli, tmp_path):
    for sample in json.loads((CASES / "replies.json").read_text()):
        (tmp_path / "draft.txt").write_text(sample["text"])
        run = cli("reply", "check", "draft.txt", "--kind", sample["kind"], "--json", status=None)
        assert {problem["code"] for problem in run.json["problems"]} == set(sample["expected"])
        assert (run.status, run.json["words"]) == (bool(sample["expected"]), sample["words"])


def test_checking_creates_no_ledger_but_obeys_one_that_exists(cli, tmp_path, monkeypatch):
    monkeypatch.delenv("CASELEDGER_DATABASE_URL")
    (tmp_path / "draft.txt").write_text("Kindly wait until Friday.")
    cli("reply", "check", "draft.txt", "--kind", "Holding")
    assert not (tmp_path / "ledger.sqlite3").exists()
    (tmp_path / "policy.yaml").write_text("replies: {banned_phrases: [kindly]}")
    cli("policy", "load", "policy.yaml")
    assert "banned_phrase" in cli("reply", "check", "draft.txt", "--kind", "holding", status=1).out


def test_a_file_that_is_no_draft_gets_a_plain_error(cli, tmp_path):
    for content, cause in (
        (b" \n", "is empty"),
        (b"%PDF-1.7", "not plain text"),
        (b"a " * 30_000, "Shorten"),
    ):
        (tmp_path / "draft.txt").write_bytes(content)
        assert cause in cli("reply", "check", "draft.txt", "--kind", "general", status=1).err
    assert "missing.txt" in cli("reply", "check", "missing.txt", "--kind", "general", status=1).err
    assert "refund_granted" in cli("reply", "check", "draft.txt", "--kind", "poem", status=2).err


def test_each_day_brings_one_briefing_and_a_rerun_none(analyze, mail, settings):
    assert f"was sent to {BOSS}" in analyze("day1").out
    before = position(settings)
    assert "No briefing was sent" in analyze("day1").out
    assert position(settings) == before
    analyze("day2")
    assert [letter["Subject"].split()[1] for letter in mail.mailbox(BOSS)] == ["Briefing", "Update"]
    assert len(mail.mails) == 2


def test_a_recipient_who_is_not_staff_is_refused_before_anything_is_recorded(analyze, mail, settings):
    before = position(settings)
    assert "company_domains" in analyze("day1", "ines@harbour.example", status=1).err
    assert (position(settings), mail.mails) == (before, [])


def test_without_mail_the_briefing_is_queued_and_goes_later(analyze, cli, mail, monkeypatch):
    monkeypatch.delenv("CASELEDGER_SMTP_URL")
    for _ in range(2):
        assert "is queued, not sent" in analyze("day1").out
    monkeypatch.setenv("CASELEDGER_SMTP_URL", mail.url)
    cli("worker", "--once")
    assert len(mail.mailbox(BOSS)) == 1


def test_a_briefing_that_the_server_refuses_fails_the_run(analyze, mail):
    mail.refusals[BOSS] = "550 No such user"
    assert "could not be sent" in analyze("day1", status=1).out


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SMTP_URL", "http://me:hunter2@127.0.0.1"),
        ("SMTP_URL", "smtp://me:hunter2/x@127.0.0.1"),
        ("MAIL_FROM", ""),
        ("MAIL_FROM", "Support"),
        ("TELEGRAM_BOT_TOKEN", "1:hunter2 x"),
        ("SLACK_STAFF_CHANNEL", "two words"),
    ],
)
def test_a_faulty_setting_is_named_and_not_quoted(cli, mail, monkeypatch, name, value):
    monkeypatch.setenv(f"CASELEDGER_{name}", value)
    error = cli("migrate", status=1).err
    assert f"CASELEDGER_{name}" in error
    assert "hunter2" not in error
