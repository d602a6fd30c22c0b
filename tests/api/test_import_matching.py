"""How transactions and messages find their account."""

import json
from email.message import EmailMessage

import pytest

from domain.evidence import Evidence
from domain.links import Links
from domain.messages import Message
from projections.indexes.fingerprints import fingerprints
from tests.support.fixtures import sqlite_only
from tests.support.imports import counts, health, upload

ACCOUNTS = """Account ID,Company,Email
C-101,Oak,ada@oak.example
C-102,Oak Marine S.A.,bo@marine.example
C-103,Pine Foods Ltd,pine.foods@gmail.com
C-104,青松科技有限公司,li@qingsong.example
"""


@pytest.fixture
def accounts(api):
    upload(api.agent, "accounts", ACCOUNTS)


def mail(sender, to="help@ours.example", text="Any news?", number=1):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, to, "Ovens"
    message["Date"], message["Message-ID"] = "Wed, 20 May 2026 09:00:00 +0000", f"<{number}@mail.example>"
    message.set_content(text)
    return message


def stored(api, kind=Message):
    """Each stream of a kind, with the names of its accounts."""
    names = {account["id"]: account["name"] for account in api.agent.get("/accounts")["items"]}
    with api.ledger.reading(api.operator.caller) as ledger:
        streams = ledger.get_many(kind, [row.id for row in ledger.db.execute(fingerprints.select())])
        return [(s, [names[str(id)] for id in Links.of(s).current if str(id) in names]) for s in streams]


def net(api):
    return {n: a["cumulative_revenue"]["amount"] for n, a in health(api).items() if a["cumulative_revenue"]}


@sqlite_only
def test_a_description_names_an_account_by_whole_words_or_its_id(api, accounts):
    text = """Date,Amount,Description
2026-05-01,1,OAK MARINE SA - annual fee
2026-05-01,2,Training for oak
2026-05-01,4,Invoice 88 (c-103)
2026-05-01,8,收到青松科技年度合同款
2026-05-01,16,Pine Food: upgrade
2026-05-01,32,Oakland office
2026-05-01,64,Joint project of Oak and Pine Foods
2026-05-01,128,Oak Holdings - annual fee
"""
    result = upload(api.agent, "transactions", text, unit="JPY")
    assert counts(result) == (5, 0, 0, [7, 8, 9])
    assert "several accounts" in result["rejected"][1]["reason"]
    assert net(api) == {"Oak Marine S.A.": "1", "Oak": "2", "Pine Foods Ltd": "20", "青松科技有限公司": "8"}
    listed = api.agent.get("/health")["unfiled_transactions"]
    assert [one["amount"]["amount"] for one in listed] == ["32", "64", "128"]


def test_equal_rows_all_count_and_none_doubles_when_the_account_comes_later(api):
    text = "Date,Amount,Description\n" + "2026-05-01,100 JPY,Pine Foods seat\n" * 2
    assert counts(upload(api.agent, "transactions", text)) == (2, 0, 0, [])
    upload(api.agent, "accounts", ACCOUNTS)
    assert counts(upload(api.agent, "transactions", text)) == (0, 0, 2, [])
    assert net(api) == {"Pine Foods Ltd": "200"}


@sqlite_only
def test_a_second_line_under_one_id_does_not_replace_the_first(api, accounts):
    text = "Transaction ID,Date,Amount,Account\nI-1,2026-05-01,100,C-101\nI-1,2026-05-01,30,C-101\n"
    assert "--unit" in upload(api.agent, "transactions", text)["rejected"][0]["reason"]
    assert counts(upload(api.agent, "transactions", text, unit="JPY")) == (1, 0, 0, [3])
    assert net(api) == {"Oak": "100"}


@sqlite_only
@pytest.mark.parametrize(
    ("sender", "to", "party", "account"),
    [
        ("Pine.Foods@gmail.com", "help@ours.example", "customer", ["Pine Foods Ltd"]),
        ("someone@gmail.com", "help@ours.example", "customer", []),
        ("cy@oak.example", "help@ours.example", "customer", []),
        ("cy@cloak.example", "help@ours.example", "customer", []),
        ("sales@ours.example", "ada@oak.example", "sales", ["Oak"]),
    ],
)
def test_mail_matches_by_a_contacts_address_and_not_by_their_domain(
    api, accounts, sender, to, party, account
):
    result = upload(api.bridge, "messages", mail(sender, to).as_bytes())
    assert (counts(result), result["unmatched"]) == ((1, 0, 0, []), 0 if account else 1)
    assert [(message.party, names) for message, names in stored(api)] == [(party, account)]
    api.work()
    assert api.agent.get("/cases")["items"] == []
    assert len(api.agent.get("/inbox")["items"]) == (party == "customer")


@sqlite_only
def test_a_domain_that_two_accounts_share_matches_neither(api, accounts):
    for name in ("Oak", "Elm Works"):
        api.account(name, None, domains=["oak.example"])
    assert upload(api.agent, "messages", mail("cy@oak.example").as_bytes())["unmatched"] == 1


def test_a_message_with_no_id_is_stored_once_though_its_account_comes_later(api):
    text = "From,Date,Text\nada@oak.example,2026-05-20 09:00,Any news?\n"
    upload(api.agent, "messages", text)
    upload(api.agent, "accounts", ACCOUNTS)
    assert counts(upload(api.agent, "messages", text)) == (0, 0, 1, [])
    assert [names for _, names in stored(api)] == [["Oak"]]


@sqlite_only
def test_two_tables_may_number_their_messages_alike(api, accounts):
    header = "ID,Account,Date,Text\n"
    for row in ("1,Oak,2026-05-20,Any news?\n", "1,Pine Foods,2026-05-21,Thank you.\n"):
        assert counts(upload(api.agent, "messages", header + row)) == (1, 0, 0, [])
        assert counts(upload(api.agent, "messages", header + row)) == (0, 0, 1, [])
    assert [names for _, names in stored(api)] == [["Oak"], ["Pine Foods Ltd"]]


@sqlite_only
def test_a_large_mailbox_is_read_mail_by_mail_and_keeps_its_attachments(api, accounts):
    mails = [mail("ada@oak.example", text="Hello.\nFrom now on, write to Bo.", number=n) for n in range(3)]
    mails[1].add_attachment(bytes(range(256)) * 1200, "application", "octet-stream", filename="dump.bin")
    mailbox = b"".join(b"From ada Wed May 20 09:00:00 2026\n" + one.as_bytes() + b"\n" for one in mails)
    assert counts(upload(api.agent, "messages", mailbox)) == (3, 0, 0, [])
    assert [(file.name, names) for file, names in stored(api, Evidence)] == [("dump.bin", ["Oak"])]
    position = api.position
    assert (counts(upload(api.agent, "messages", mailbox)), api.position) == ((0, 0, 3, []), position)


@sqlite_only
def test_a_chat_export_goes_to_the_given_account(api, accounts):
    export = [{"type": "message", "user": "U1", "ts": "1779267600.000100", "text": "The oven is cold again."}]
    assert counts(upload(api.agent, "messages", json.dumps(export), account="C-101")) == (1, 0, 0, [])
    assert [(m.received.event.channel, names) for m, names in stored(api)] == [("slack", ["Oak"])]


@sqlite_only
def test_mail_matches_the_domain_of_an_accounts_own_website(api):
    crm = "Company,Website\nElm,https://www.Elm.example/\nAsh,pages.example/ash\nFir,gmail.com\n"
    upload(api.agent, "accounts", crm)
    senders = ("a@eu.elm.example", "a@elms.example", "a@pages.example", "a@gmail.com")
    results = [upload(api.agent, "messages", f"From,Text\n{sender},Any news?\n") for sender in senders]
    assert [result["unmatched"] for result in results] == [0, 1, 1, 1]
    assert upload(api.agent, "accounts", crm)["unchanged"] == 3
