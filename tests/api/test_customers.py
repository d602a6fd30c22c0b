"""Who is the same customer, through every door."""

import json
import random

import pytest

from tests.support.compensation import would_escalate
from tests.support.fixtures import sqlite_only
from tests.support.imports import counts, upload

CONSUMERS = [
    ("Anna Berg", "anna.berg@post.example"),
    ("Anna Berg", "ab1970@post.example"),
    ("Tom Richard", "tom@post.example"),
    ("Tom Richards", "tr@post.example"),
]
LAYOUTS = {
    "Name,Email": "{0},{1}",
    "Customer;E-mail": "{0};{1}",
    "Company,Contact,Email": "{0},{0},{1}",
    "Company,Full name,Email": ",{0},{1}",
    "First name,Last name,Email": "{2},{3},{1}",
    "Account name,Kind,Email": "{0},Individual,{1}",
}


def accounts(api, **filters):
    return api.agent.get("/accounts", **filters)["items"]


def person(api, name, email=None, **contact):
    return api.account(name, None, contacts=[{"name": name, "email": email, **contact}])


def flags(api, id):
    return api.agent.get(f"/accounts/{id}")["probable_duplicate_of"]


def test_four_consumers_are_four_accounts_and_the_pairs_are_flagged(api):
    table = "Name,Email,Tier\n" + "".join(f"{n},{e},T{i}\n" for i, (n, e) in enumerate(CONSUMERS))
    result = upload(api.agent, "accounts", table)
    assert counts(result) == (4, 0, 0, [])
    assert ["kept apart" in warning for warning in result["warnings"]] == [True, True]
    found = accounts(api)
    assert [(a["name"], *(c["email"] for c in a["contacts"])) for a in found] == CONSUMERS
    assert [a["probable_duplicate_of"] for a in found] == [[], [found[0]["id"]], [], [found[2]["id"]]]
    assert counts(upload(api.agent, "accounts", table)) == (0, 0, 4, [])
    export = json.dumps(api.auditor.post("/people/export", {"person": CONSUMERS[2][1]}))
    assert CONSUMERS[2][1] in export
    assert CONSUMERS[3][1] not in export
    assert "Richards" not in export


@sqlite_only
@pytest.mark.parametrize("header", LAYOUTS)
def test_consumers_stay_apart_in_every_layout(api, header):
    rows = (LAYOUTS[header].format(name, email, *name.split()) for name, email in CONSUMERS)
    assert counts(upload(api.agent, "accounts", "\n".join([header, *rows]))) == (4, 0, 0, [])
    assert [(a["name"], a["contacts"][0]["email"]) for a in accounts(api)] == CONSUMERS
    assert accounts(api)[0]["kind"] == "person"


def test_a_person_is_known_by_address_or_phone_whatever_the_spelling(api):
    anna = person(api, "Anna Berg", "anna@post.example", phone="+44 7700 900123")
    assert person(api, "Anna Lind", " Anna+shop@POST.example") == anna
    assert person(api, "Berg, A.", phone="07700 900123") == anna
    assert person(api, "ANNA BERG") == anna
    account = api.agent.get(f"/accounts/{anna}")
    assert (account["kind"], len(account["contacts"])) == ("person", 1)
    household = person(api, "Piet Berg", phone="07700900123")
    assert flags(api, household) == [anna]


@sqlite_only
def test_a_placeholder_address_joins_nobody_and_the_answer_names_a_twin(api):
    smith = person(api, "John Smith", "noemail@shop.example")
    assert flags(api, person(api, "John Brown", "NoEmail@shop.example")) == []
    assert api.agent.post("/accounts", {"name": "John Smiths"})["probable_duplicate_of"] == [smith]


def test_a_persons_name_is_never_stemmed(api):
    assert api.account("Tom Richard", None) != api.account("Tom Richards", None)
    assert api.account("Eva Mill", None, kind="person") != api.account("Eva Mills Ltd", None)
    result = upload(api.agent, "transactions", "Date,Amount,Description\n2026-05-01,5 USD,fee of eva mills\n")
    assert counts(result) == (1, 0, 0, [])
    assert counts(
        upload(api.agent, "transactions", "Date,Amount,Description\n2026-05-01,5 USD,Toms Richard\n")
    )[3]


@sqlite_only
def test_an_organisation_gains_contacts_by_name_unless_their_domains_disagree(api):
    def summit(name, email):
        return api.account("Summit", None, contacts=[{"name": name, "email": email}])

    first = summit("Amy Ode", "amy@peak.example")
    assert summit("Bo Ek", "bo@eu.peak.example") == summit("Cy Fox", "cy@gmail.com") == first
    other = summit("Di Ray", "di@ridge.example")
    assert (flags(api, other), summit("Ed Orr", "ed@ridge.example")) == ([first], other)


def test_tickets_payments_and_messages_go_to_the_namesake_whose_address_they_bear(api):
    rows = "".join(f"1,2026-05-0{n + 1},{name},{email}\n" for n, (name, email) in enumerate(CONSUMERS))
    result = upload(api.agent, "tickets", "Ticket ID,Created,Customer,Email\n" + rows)
    assert counts(result) == (4, 0, 0, [])
    assert any("kept apart" in warning for warning in result["warnings"])
    [second] = accounts(api, email="ab1970@post.example")
    [refused] = upload(api.agent, "tickets", "Ticket ID,Created,Customer\n9,2026-05-01,Anna Berg\n")[
        "rejected"
    ]
    assert "several accounts" in refused["reason"]

    paid = "Date,Amount,Customer,Email\n2026-05-01,7 USD,Anna Berg,ab1970@post.example\n"
    result = upload(api.agent, "transactions", paid + "2026-05-01,9 USD,Tom Richard,third@post.example\n")
    assert counts(result) == (1, 0, 0, [3])
    assert len(api.agent.get(f"/accounts/{second['id']}/transactions")["items"]) == 1

    said = "Account,Party,From,Date,Text\nAnna Berg,customer,ab1970@post.example,2026-05-02,Mine leaks.\n"
    stranger = "Anna Berg,customer,anna.b@else.example,2026-05-02,So does mine.\n"
    result = upload(api.agent, "messages", said + stranger)
    assert (counts(result), result["unmatched"]) == ((2, 0, 0, []), 1)


@sqlite_only
def test_a_companys_tickets_stay_together_whoever_raised_them(api):
    rows = "1,2026-05-01,Blue Door,ann@gmail.com\n2,2026-05-01,Blue Door,bo@post.example\n"
    upload(api.agent, "tickets", "Ticket ID,Created,Organization,Requester email\n" + rows)
    assert [account["name"] for account in accounts(api)] == ["Blue Door"]


def test_a_contact_is_linked_by_address_and_by_name_only_if_none_disagrees(api):
    contacts = [{"name": "Jo King", "email": f"jo{n}@oak.example"} for n in (1, 2)]
    account = api.account(contacts=[*contacts, {"name": "Al Wood", "email": "al@oak.example"}])
    case, ids = api.case(account), [c["id"] for c in api.agent.get(f"/accounts/{account}")["contacts"]]

    def linked(author, sender=None):
        body = {"party": "customer", "text": f"From {author} {sender}", "author": author, "sender": sender}
        id = api.agent.post(f"{case}/messages", body)["id"]
        [event] = (e for e in api.agent.get(f"{case}/timeline")["items"] if e["stream"] == id)
        return [link["id"] for link in event["data"]["links"] if link["kind"] == "contact"]

    assert (linked("J. K.", "JO2+x@oak.example"), linked("al wood")) == ([ids[1]], [ids[2]])
    assert linked("Al Wood", "al@elm.example") == linked("Jo King") == linked("Al Woods") == []


def test_a_mail_domain_is_an_accounts_only_once_stated_or_confirmed(api):
    account = api.account("Cedar Tea", None, contacts=[{"name": "Kai Wen", "email": "kai@wire.example"}])
    mail = "From,Date,Text\n{},2026-05-20,Any news?\n"
    assert upload(api.agent, "messages", mail.format("Kai+tea@wire.example"))["unmatched"] == 0
    assert upload(api.agent, "messages", mail.format("li@wire.example"))["unmatched"] == 1
    api.work()
    known, stranger = api.agent.get("/inbox")["items"]
    assert known["account_id"] == account
    assert (stranger["account_id"], stranger["suggested_account_ids"]) == (None, [account])
    path = f"/accounts/{account}"
    assert api.agent.get(path)["suggested_domains"] == ["wire.example"]
    for bad in ("163.net", "co.uk", "not a domain"):
        api.agent.refused(422, f"{path}/domains", {"domain": bad})
    api.agent.post(f"{path}/domains", {"domain": "@Wire.example"})
    assert (api.agent.get(path)["domains"], api.agent.get(path)["suggested_domains"]) == (
        ["wire.example"],
        [],
    )
    assert all(item["account_id"] for item in api.agent.get("/inbox")["items"])
    assert upload(api.agent, "messages", mail.format("bo@eu.wire.example"))["unmatched"] == 0


def test_a_cleared_id_or_name_stays_tied_to_its_account(api):
    first = api.account("Harbour Bakeries", external_id="C-1")
    api.agent.post(f"/accounts/{first}", {"external_ids": []}, "PATCH")
    second = api.account("Porto Bread", external_id="c-1")
    assert would_escalate(api.agent, api.case(second), 1) == ["probable_duplicate"]
    api.agent.post(f"/accounts/{first}", {"name": "Quay Ovens"}, "PATCH")
    assert flags(api, api.account("Harbour Bakeries", None)) == [first]
    api.agent.post(f"/accounts/{second}", {"external_ids": []}, "PATCH")
    assert api.account("Porto Bread", None, external_id="C-1") == second


@pytest.mark.parametrize("contact", [{"email": "Ines+2@harbour.example"}, {"phone": "020 7946 0000"}])
def test_a_contact_that_is_or_was_another_accounts_flags_the_newer(api, contact):
    first = api.account(terms=None)
    ines = {"name": "Ines", "email": "ines@harbour.example", "phone": "+44 (0)20 7946 0000"}
    early = api.account("Alder Foods", None, contacts=[contact])
    added = api.agent.post(f"/accounts/{first}/contacts", ines)["id"]
    api.agent.post(f"/accounts/{first}/contacts/{added}/remove", {"reason": "She left."})
    late = api.account("Birch Hotels", None)
    api.agent.post(f"/accounts/{late}/contacts", contact)
    assert (flags(api, first), flags(api, early), set(flags(api, late))) == ([], [first], {first, early})


@sqlite_only
def test_an_identifier_that_a_merged_account_once_held_points_to_the_survivor(api):
    old, kept = api.account("Elm Works", None, external_id="E-1"), api.account("Fir Foods", None)
    api.agent.post(f"/accounts/{old}", {"external_ids": []}, "PATCH")
    api.manager.post(f"/accounts/{old}/merge", {"into": kept, "reason": "One firm."})
    assert (flags(api, kept), flags(api, api.account("Gorse", None, external_id="E-1"))) == ([], [kept])


def test_an_erased_person_is_known_again_by_address_and_a_namesake_is_not(api, cli):
    anna = person(api, "Anna Berg", "anna@post.example")
    cli("erase", "--account", anna, "--reason", "She asked.")
    assert api.agent.get(f"/accounts/{anna}")["kind"] == "person"
    assert person(api, "Anna Berg", "anna@post.example") == anna
    namesake = api.agent.get(f"/accounts/{person(api, 'Anna Berg', 'other@post.example')}")
    assert (namesake["name"], namesake["probable_duplicate_of"]) == ("Anna Berg", [])


@pytest.mark.parametrize(
    "form", ["AS", "Oy", "SpA", "S.p.A.", "A/S", "ApS", "Pvt. Ltd.", "Sp. z o.o.", "K.K."]
)
def test_a_company_suffix_makes_no_second_account(api, form):
    assert api.account(f"Fjordline {form}", None) == api.account("Fjordline", None)


def test_analyze_says_that_the_tickets_sit_on_a_twin_and_takes_them_after_a_merge(api, cli, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (folder / "t.csv").write_text("Ticket ID,Created,Company\n1,2026-05-01,Fjordline Nord\n")
    out = cli("analyze", folder, "--account", "Fjordline AS").out
    own, twin = (account["id"] for account in accounts(api))
    assert "0 tickets" not in out
    assert f"1 ticket of account {twin}" in " ".join(out.split())
    api.manager.post(f"/accounts/{twin}/merge", {"into": own, "reason": "One firm."})
    assert ": 1 ticket," in cli("analyze", folder).out
    assert "Nothing in this folder was new" in cli("analyze", folder).out


@sqlite_only
def test_analyze_asks_which_namesake_is_meant(api, cli, tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    rows = "".join(f"{name},{email},gold\n" for name, email in CONSUMERS[:2])
    (folder / "crm.csv").write_text("Customer,Email,Tier\n" + rows)
    assert "names 2 accounts" in cli("analyze", folder, status=1).err
    assert "Several customers" in cli("analyze", folder, "--account", "Anna Berg", status=1).err
    cli("analyze", folder, "--account", CONSUMERS[1][1])
    [case] = api.agent.get("/cases")["items"]
    assert (len(accounts(api)), case["account_id"]) == (2, accounts(api, email=CONSUMERS[1][1])[0]["id"])


@sqlite_only
@pytest.mark.parametrize("seed", range(3))
def test_colliding_customers_never_share_an_account_in_any_order(api, seed):
    dice = random.Random(seed)
    names = ["Li Na", "Li Nas", "高峰", "Maria Sá", "Maria"]
    people = [(dice.choice(names), f"p{n}@post.example", f"+44 7700 9001{n:02}") for n in range(12)]
    rows = [
        f"{dice.choice([name, name.upper()])},{email.replace('@', dice.choice(['@', '+X@']))},{phone}"
        for name, email, phone in dice.choices(people, k=40) + people
    ]
    table = "\n".join(["Name,Email,Phone", *rows])
    assert counts(upload(api.agent, "accounts", table))[::3] == (12, [])
    for _, email, phone in people:
        [account] = accounts(api, email=email)
        assert [contact["phone"] for contact in account["contacts"]] == [phone]
    assert counts(upload(api.agent, "accounts", table)) == (0, 0, len(rows), [])
