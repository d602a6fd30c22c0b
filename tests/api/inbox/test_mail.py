import pytest

from adapters.files.reader import read_file
from adapters.mail import imap
from adapters.mail.receiving import proof_of
from application.inbox.mailbox import fetch_mail
from application.jobs import Worker
from application.readers.ports import File, ReadOptions
from tests.support.channels import mail
from tests.support.fixtures import sqlite_only
from tests.support.replies import set_rules
from tests.support.shared import CASES, needs_shared

COMPLAINT = "Our HB-90 shows error E-17 again. Please fix it by Friday."
BUG = "CL-1: confirmed, E-17 is a firmware bug."
INES = [{"name": "Ines Duarte", "email": "ines@harbour.example"}]


@pytest.fixture
def more_settings(folder, smtp):
    return folder.settings | smtp.settings


def test_contacts_complaint_opens_one_case_and_nothing_is_sent_or_marked_read(api, channels, folder, smtp):
    api.account(contacts=INES)
    folder.deliver(mail("Thank you for the visit."))
    folder.deliver(mail(COMPLAINT, Auto_Submitted="auto-replied"))
    Worker(api.ledger).schedule_recurring()
    api.work()
    assert api.agent.get("/cases")["items"] == []
    folder.deliver(mail(COMPLAINT, Subject="Cold ovens", files=[("log.txt", b"It stopped at noon.")]))
    folder.deliver(mail(f"{COMPLAINT} I mean it."))
    api.ledger.clock.advance(seconds=31)
    api.work()
    [case] = api.agent.get("/cases")["items"]
    assert (case["title"], len(channels.on("/cases/CL-1")), len(channels.inbox())) == ("Cold ovens", 2, 2)
    assert "log.txt" in [file["name"] for file in api.agent.get("/cases/CL-1/evidence")["items"]]
    assert smtp.mailbox("ines@harbour.example") == []
    with folder.session() as session:
        session.select()
        assert session.search(None, "UNSEEN")[1] == [b"1 2 3 4"]


@sqlite_only
def test_each_mail_is_stored_once_whatever_its_message_id(channels, arrive):
    twice, nameless = mail("Twice"), mail("No id", Message_ID=None)
    reused = [mail(text, Message_ID="<always@sender.example>") for text in ("First", "Second")]
    assert arrive(twice, twice, nameless, nameless, *reused, *reused) == 8
    assert arrive() == 0
    assert channels.inbox() == ["Twice", "No id", "First", "Second"]


@sqlite_only
def test_folder_that_is_made_anew_is_read_again_without_doubles(cli, folder, monkeypatch):
    monkeypatch.setenv("CASELEDGER_IMAP_URL", f"{folder.url}/投诉")
    name, old = "&YpWLyQ-", [mail("One"), mail("Two")]
    assert "imap_folder_not_found" in cli("mail", "fetch", status=1).err
    for mails in (old, [mail("Three"), *old]):
        with folder.session() as session:
            session.delete(name)
            session.create(name)
        for one in mails:
            folder.deliver(one, name)
        assert cli("mail", "fetch", "--json").json == {"fetched": len(mails)}
    assert [item["text"] for item in cli("inbox", "list", "--json").json["items"]] == ["One", "Two", "Three"]


@sqlite_only
def test_answer_to_our_reply_finds_its_case_and_our_copy_is_no_message(api, channels, arrive, smtp):
    case = api.case()
    draft = {"kind": "general", "channel": "email", "to": "bo@alder.example", "text": "We are on it."}
    reply = api.agent.post(f"{case}/replies", draft)
    api.manager.post(
        f"{case}/replies/{reply['id']}/approve", {"digest": reply["digest"], "admits_fault": False}
    )
    api.manager.post(f"{case}/replies/{reply['id']}/send", {})
    api.work()
    [sent] = smtp.mailbox("bo@alder.example")
    references = f"{sent['Message-ID']} <unseen@alder.example>"
    arrive(sent.raw, mail("When?", "bo@alder.example", References=references))
    assert (channels.on(case), channels.inbox()) == (["When?"], [])


@sqlite_only
def test_address_speaks_for_a_team_only_once_our_server_has_checked_it(api, channels, arrive):
    case = api.case()
    set_rules(api, company_domains=["ovens.example"])
    ours = "engineering@ovens.example"
    forwarded = f"See CL-1.\n\n---------- Forwarded message ---------\nFrom: {ours}\nSubject: E-17\n\n{BUG}"
    arrive(
        mail(BUG, ours),
        mail(BUG, ours, checked="fail"),
        mail(BUG, "engineering@alder.example", checked="pass", To="legal@alder.example"),
        mail(forwarded, "bo@alder.example", checked="pass"),
    )
    for file in api.agent.get(f"{case}/evidence")["items"]:
        api.agent.post(f"{case}/evidence/{file['id']}/read", {})
    api.work()
    assert channels.on(case, "party") == ["support", *["customer"] * 3]
    assert "firmware_bug_confirmed" not in channels.findings(case)
    arrive(mail(BUG, ours, checked="pass"))
    assert "firmware_bug_confirmed" in channels.findings(case)


@sqlite_only
def test_forged_mail_from_a_contact_opens_nothing(api, channels, arrive):
    api.account(contacts=INES)
    arrive(mail(COMPLAINT, checked="fail"))
    assert (api.agent.get("/cases")["items"], channels.inbox("proof")) == ([], ["failed"])


@sqlite_only
def test_oversized_or_unreadable_mail_is_kept_and_blocks_nothing(channels, arrive, monkeypatch):
    monkeypatch.setattr(imap, "MAX_MAIL_BYTES", 20_000)
    nested = b"From: bo@alder.example\n" + b"Content-Type: message/rfc822\n\n" * 40
    arrive(mail("word\n" * 5000), nested, mail("After them"))
    assert (channels.kept(), channels.inbox()) == (["too_large", "unreadable"], ["After them"])


@needs_shared
@sqlite_only
def test_real_mail_is_read_from_the_mailbox_as_from_a_file(api, channels, folder):
    files = [File(path.name, path.read_bytes()) for path in sorted((CASES / "mail").glob("*.eml"))]
    for file in files:
        folder.deliver(file.content)
    fetch_mail(api.operator)
    rows = [row.value for file in files for row in read_file(file, ReadOptions(media=False)).rows]
    assert channels.inbox() == [row.text for row in rows]
    assert channels.inbox("automatic") == [row.automatic for row in rows]


@sqlite_only
def test_mailbox_trouble_is_named_without_the_password(cli, folder, monkeypatch):
    starttls = folder.url.replace("imaps", "imap").replace(
        str(folder.server.tls_port), str(folder.server.port)
    )
    folder.deliver(mail("Old"))
    for url in (folder.url, starttls):
        with monkeypatch.context() as untrusting:
            untrusting.setenv("CASELEDGER_IMAP_URL", url)
            untrusting.delenv("SSL_CERT_FILE")
            assert "imap_certificate_not_trusted" in cli("mail", "fetch", status=1).err
    monkeypatch.setenv("CASELEDGER_IMAP_URL", starttls)
    for since, count in (("2999-01-01", 0), ("2001-01-01", 1)):
        monkeypatch.setenv("CASELEDGER_IMAP_SINCE", since)
        assert cli("mail", "fetch", "--json").json == {"fetched": count}
    monkeypatch.setenv("CASELEDGER_IMAP_PASSWORD", "mistaken")
    error = cli("mail", "fetch", status=1).err
    assert "imap_login_refused" in error
    assert "mistaken" not in error


@pytest.mark.parametrize(
    ("results", "proof"),
    [
        (
            "mx.test; spf=pass smtp.mailfrom=a@b.example; dmarc=pass (p=REJECT) header.from=B.example",
            "identified",
        ),
        ("mx.test 1; dkim=pass header.i=@b.example header.s=x", "identified"),
        ("mx.test; dkim=pass header.d=other.example; dmarc=fail header.from=b.example", "failed"),
        ("mx.test; dkim=pass header.d=other.example; dmarc=none header.from=b.example", "unchecked"),
        ("mx.test; dmarc=pass header.from=b.example.other.example", "unchecked"),
        ("mx.other; dmarc=pass header.from=b.example", "unchecked"),
        ('mx.test; spf=pass smtp.mailfrom="x; dmarc=pass header.from=b.example "@c.example', "unchecked"),
        ("mx.test; spf=none (a (b); dmarc=pass header.from=b.example )", "unchecked"),
        ("", "unchecked"),
    ],
)
def test_only_our_servers_verdict_on_this_domain_counts(results, proof):
    assert proof_of(results, "mx.test", "legal@b.example") == proof
