"""Whose case a mail reaches, and with which words, where its `From` and its layout mislead."""

import csv

import pytest

from tests.support.channels import mail
from tests.support.evidence import messages, read
from tests.support.fixtures import sqlite_only
from tests.support.replies import queued, set_rules
from tests.support.shared import CASES, needs_shared

INES, BO, TOM = "ines@harbour.example", "bo@alder.example", "tom@ovens.example"
GUS = "gus@dealer.example"
COMPLAINT = "Our HB-90 shows error E-17 and we demand a refund."
ARRIVALS = CASES / "arrivals"


@pytest.fixture
def more_settings(folder, smtp):
    return folder.settings | smtp.settings


@pytest.fixture
def alders(api):
    """CL-1, which has the fault. Harbour has no case."""
    set_rules(api, company_domains=["ovens.example"])
    api.account(contacts=[{"name": "Ines Duarte", "email": INES}])
    case = api.case(api.account("Alder", contacts=[{"name": "Bo Lind", "email": BO}]))
    api.ticket(case, issue="HB-90 error E-17")
    return case


def forward(writer, text=COMPLAINT):
    return f"\n\n--- Forwarded message ---\nFrom: {writer}\nSubject: Ovens\n\n{text}"


def files_on(api, case):
    return [file["name"] for file in api.agent.get(f"{case}/evidence")["items"]]


@sqlite_only
@pytest.mark.parametrize(
    ("sender", "headers"),
    [
        ("Ines via Help <help@ovens.example>", {"X_Original_From": INES, "List_Id": "<help.ovens.example>"}),
        ("shop@ovens.example", {"Reply_To": INES, "Auto_Submitted": "auto-generated"}),
        ("shop@mail.ovens.example", {"Reply_To": INES}),
    ],
)
def test_mail_through_our_group_or_form_is_the_customers(api, channels, arrive, alders, sender, headers):
    arrive(mail(COMPLAINT, sender, checked="pass", **headers))
    assert (channels.on("/cases/CL-2", "sender"), channels.on("/cases/CL-2", "party")) == (
        [INES],
        ["customer"],
    )
    assert (channels.on(alders), channels.inbox()) == ([], [])


@sqlite_only
@pytest.mark.parametrize(
    ("text", "sender", "headers", "guess"),
    [
        (f"Email: {INES}\n{COMPLAINT}", "wordpress@ovens.example", {}, INES),
        (
            f"Your e-mail:\n{INES}\n{COMPLAINT}",
            "info@ovens.example",
            {"Auto_Submitted": "auto-generated"},
            INES,
        ),
        (f"A visitor wrote of CL-1: {COMPLAINT}", "hello@ovens.example", {}, "hello@ovens.example"),
        (f"CL-1: {COMPLAINT}", "support@ovens.example", {}, "support@ovens.example"),
        (COMPLAINT, "no-reply@forms.example", {"Reply_To": BO}, BO),
        (COMPLAINT, "eve@elsewhere.example", {"X_Original_From": BO}, BO),
        (forward(BO), "eve@elsewhere.example", {}, BO),
    ],
)
def test_writer_in_doubt_waits(api, channels, arrive, alders, text, sender, headers, guess):
    arrive(mail(text, sender, checked="pass", **headers))
    item = api.agent.get("/inbox")["items"][-1]
    assert (item["party"], item["sender"], item["in_doubt"], item["account_id"]) == (
        "customer",
        guess,
        True,
        None,
    )
    assert (channels.on(alders), len(api.agent.get("/cases")["items"]), item["thanks"]) == ([], 1, False)


@sqlite_only
@pytest.mark.parametrize("sender", [TOM, "support@ovens.example"])
def test_staffs_note_follows_the_forward_and_not_the_fault(api, channels, arrive, alders, sender):
    note = "Another HB-90 with error E-17."
    arrive(mail(note + forward(INES), sender, checked="pass", Subject="Fwd: Ovens"))
    assert (channels.on("/cases/CL-2", "party"), channels.inbox()) == (["customer", "support"], [])
    assert (channels.on(alders), files_on(api, alders)) == ([], [])


@sqlite_only
def test_customers_forwarded_together_get_only_their_own_mail(api, channels, arrive, alders):
    enclosed = {
        "a.eml": mail("Any news?", BO),
        "b.eml": mail(COMPLAINT),
        "c.eml": mail("Hello", "cy@cedar.example"),
    }
    arrive(mail("Three for you.", TOM, files=[(name, bytes(one)) for name, one in enclosed.items()]))
    assert (channels.on(alders), channels.on("/cases/CL-2")) == (["Any news?"], [COMPLAINT])
    assert (channels.inbox(), files_on(api, alders)) == (["Three for you.", "Hello"], [])


@sqlite_only
def test_customer_who_forwards_another_or_us_lends_them_no_voice(api, channels, arrive, alders):
    arrive(mail("See this." + forward(INES), BO), mail("And this." + forward(TOM, "We will sue you."), BO))
    assert (channels.on(alders), channels.inbox("sender")) == (["See this.", "And this."], [INES])


@sqlite_only
@pytest.mark.parametrize("by", ["thread", "key"])
def test_copied_in_customer_makes_no_complaint_of_their_own(api, channels, arrive, alders, by):
    arrive(first := mail("It is cold.", BO))
    arrive(
        mail(COMPLAINT, **{"thread": {"In_Reply_To": first["Message-ID"]}, "key": {"Subject": "[CL-1]"}}[by])
    )
    assert (channels.inbox(), len(api.agent.get("/cases")["items"])) == ([COMPLAINT], 1)


@sqlite_only
@pytest.mark.parametrize(
    ("subject", "text"), [("Undeliverable: my parcel", "I was at home all day."), ("Received", "")]
)
def test_subject_alone_makes_nothing_dismissible(api, channels, arrive, subject, text):
    arrive(mail(text, "pat@home.example", Subject=subject))
    assert channels.inbox("thanks") == [False]


@sqlite_only
@pytest.mark.parametrize(
    ("subject", "is_threaded"), [("Re: Ovens", True), ("Re: [CL-1] Ovens", True), ("Re: [CL-1] Ovens", False)]
)
def test_stranger_who_answers_in_a_customers_thread_waits(
    api, channels, arrive, alders, subject, is_threaded
):
    arrive(first := mail("It is cold.", BO))
    arrive(mail(COMPLAINT, GUS, Subject=subject, In_Reply_To=is_threaded and first["Message-ID"]))
    assert (channels.on(alders), channels.inbox("in_doubt")) == (["It is cold."], [True])


@sqlite_only
def test_only_the_writers_own_side_follows_their_mail_to_a_case(api, channels, arrive, alders):
    own = ["pat@home.example", "pat+ovens@home.example", "sam@home.example"]
    arrive(first := mail("It is cold.", own[0]))
    arrive(*(mail("Still cold.", one, In_Reply_To=first["Message-ID"]) for one in (GUS, own[1])))
    waiting = api.agent.get("/inbox")["items"]
    id = next(item["id"] for item in waiting if item["sender"] == own[0])
    api.agent.post(f"/inbox/{id}/link", {"case": "CL-1"})
    arrive(mail("Colder.", own[2], In_Reply_To=first["Message-ID"]))
    assert (sorted(channels.on(alders, "sender")), channels.inbox("sender")) == (sorted(own), [GUS])


@sqlite_only
@pytest.mark.parametrize("door", ["mailbox", "upload"])
def test_answer_typed_into_our_mail_is_theirs_and_our_words_are_not(
    api, channels, arrive, alders, smtp, door
):
    ours = "You mentioned that your lawyer will take us to court.\nIs the oven warm now?"
    queued(api, alders, ours, to=BO, subject="Your lawyer's letter")
    api.work()
    answer = "No, so we will cancel the contract."
    body = f"Hello\n\nFrom: support@ovens.example\nSent: 1 June 2026 09:00\nTo: Bo\n\n{ours} {answer}"
    letter = mail(body, BO, Subject="RE: Your lawyer's letter", In_Reply_To=smtp.mails[-1]["Message-ID"])
    for _ in range(2):
        if door == "upload":
            api.agent.post(f"{alders}/evidence", files={"file": ("a.eml", bytes(letter))})
        arrive(*[letter] * (door == "mailbox"))
    assert channels.on(alders) == [f"Hello\n{answer}"]
    assert [signal["kind"] for signal in channels.on(alders, "signals")[0]] == ["churn_threat"]


@needs_shared
@pytest.mark.parametrize(
    "name",
    "indented-html.eml answers-in-history.eml forward-run-together.eml forward-as-attribution.eml "  # noqa: SIM905
    "forward-quoted-body.eml forward-no-prefix.eml outlook.msg winmail.eml".split(),
)
def test_sample_gives_the_customer_their_words(name):
    [words] = (row.text for row in messages((ARRIVALS / "web-form.eml").read_bytes()))
    row = messages((ARRIVALS / name).read_bytes())[-1]
    assert words in row.text
    assert row.sender == messages((ARRIVALS / "thanks-reopens.eml").read_bytes())[0].sender


@needs_shared
def test_samples_of_history_and_of_an_absence():
    [reply] = messages((ARRIVALS / "history-as-own.eml").read_bytes())
    assert ("\n" in reply.text, "refund" in reply.quoted) == (False, True)
    assert read((ARRIVALS / "auto-reply-missed.eml").read_bytes()).rows[0].value.automatic


@needs_shared
@sqlite_only
@pytest.mark.parametrize(
    ("name", "before", "cases", "waiting"),
    [
        ("web-form", None, [(0, "open", ["customer"])], 0),
        ("group-address", None, [(0, "open", ["customer"])], 0),
        ("forward-note-left", None, [(0, "open", ["customer", "support"])], 0),
        ("plus-address", None, [(4, "open", ["customer"])], 0),
        ("shared-mail-domain", None, [], 1),
        ("history-as-own", None, [], 1),
        ("closed-case-reply-unseen", "closed", [(0, "closed", ["customer"] * 2)], 1),
        ("thanks-reopens", "closed", [(0, "closed", ["customer"] * 2)], 1),
        ("auto-reply-missed", "closed", [(0, "closed", ["customer"] * 2)], 0),
        ("copied-in-other-account", "open", [(0, "open", ["customer"])], 1),
    ],
)
def test_sample_ends_where_it_should(api, channels, arrive, name, before, cases, waiting):
    content = (ARRIVALS / f"{name}.eml").read_bytes()
    set_rules(api, company_domains=[messages(content)[0].recipients[0].partition("@")[2]])
    with (ARRIVALS / "accounts.csv").open() as file:
        accounts = [
            api.account(firm, None, contacts=[{"email": email}]) for firm, _, email in [*csv.reader(file)][1:]
        ]
    if before:
        first = {
            "party": "customer",
            "channel": "email",
            "text": "Hello",
            "source_id": messages(content)[0].in_reply_to,
        }
        api.agent.post(f"{api.case(accounts[0])}/messages", first)
    if before == "closed":
        api.agent.post("/cases/CL-1/close", {})
    arrive(content)
    found = [
        (accounts.index(case["account_id"]), case["status"], channels.on(f"/cases/{case['id']}", "party"))
        for case in api.agent.get("/cases")["items"]
    ]
    assert (found, len(channels.inbox())) == (cases, waiting)
