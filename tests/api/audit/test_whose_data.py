"""Consumers, mixed tables and misfiled records: each customer's data ends up with them alone."""

import io
import json
import zipfile

import pytest

from domain.model import ERASED
from tests.support.mixing import file_under_both
from tests.support.personal_data import consumer, erase, say, tables_holding, texts, upload

ANNA, BO = "ab77@gmail.com", "bo@post.example"
WHY = {"reason": "They asked."}
NOON = "2026-05-01T12:00:00Z"


def load(api, kind, table):
    return api.manager.post(f"/imports/{kind}", files={"file": ("export.csv", table.encode())})


def exported(api, person):
    return json.dumps(api.admin.post("/people/export", {"person": person}))


def move(api, path, to):
    api.manager.post(f"{path}/move", {"to": to.rpartition("/")[2], "reason": "Misfiled."})


def case_of(api, name, *contacts, **facts):
    account = api.account(name, terms=None, contacts=list(contacts), **facts)
    case = api.case(account)
    say(api, case, "The kettle scalded me.")
    return account, case


@pytest.mark.parametrize(
    ("name", "contact"),
    [
        ("Anna Berg", {"email": ANNA}),
        ("高峰", {"phone": "138 0000 0001"}),
        ("Berg, Anna", {"name": "Anna Berg", "email": ANNA}),
        ("Mrs Anna M. Berg", {"name": "Anna Berg", "email": ANNA}),
    ],
)
def test_a_consumers_account_goes_with_them_however_its_contact_is_named(api, name, contact):
    _, case = case_of(api, name, contact)
    person = contact.get("email") or contact["phone"]
    assert "scalded" in exported(api, person)
    erase(api, WHY | {"person": person})
    assert (texts(api, case), tables_holding(api.ledger, "scalded", name)) == ([ERASED], [])


def test_an_account_that_may_be_the_persons_is_listed_and_goes_when_chosen(api):
    account, case = case_of(api, "Anna Berg", {"email": "x1@isp.example"})
    request = WHY | {"person": "x1@isp.example"}
    assert [one["id"] for one in api.admin.post("/erasures/preview", request)["elsewhere"]] == [account]
    assert (erase(api, request)["left_elsewhere"], texts(api, case)) == (1, ["The kettle scalded me."])
    erase(api, request, also_erase=[account])
    assert tables_holding(api.ledger, "scalded", "Anna Berg") == []


def test_a_firm_stays_when_its_only_contact_is_erased(api):
    _, case = case_of(api, "Berg Foods Ltd", {"email": ANNA})
    assert erase(api, WHY | {"person": ANNA})["left_elsewhere"] == 0
    assert texts(api, case) == ["The kettle scalded me."]


@pytest.mark.parametrize("name", [None, "Anna Berg"])
def test_repeating_an_erasure_that_took_only_the_contact_takes_the_cases(api, name):
    account, case = case_of(api, "Anna Berg", {"name": name, "email": ANNA}, kind="organisation")
    erase(api, WHY | {"person": ANNA})
    assert texts(api, case) == ["The kettle scalded me."]
    api.agent.post(f"/accounts/{account}", {"kind": None}, method="PATCH")
    erase(api, WHY | {"person": ANNA})
    assert tables_holding(api.ledger, "scalded") == []


def test_an_address_that_was_misfiled_on_a_namesake_does_not_erase_them(api):
    account, case = case_of(api, "Bo Ek", {"name": "Bo Ek", "email": BO}, {"name": "Bo Ek", "email": ANNA})
    misfiled = api.agent.get(f"/accounts/{account}")["contacts"][1]["id"]
    api.manager.post(f"/accounts/{account}/contacts/{misfiled}/remove", {"reason": "Another customer's."})
    own = consumer(api, ANNA, "The toaster sparks", "Bo Ek")
    assert ("scalded" in exported(api, ANNA), ANNA in exported(api, BO)) == (False, False)
    erase(api, WHY | {"person": ANNA})
    assert (texts(api, case), texts(api, own)) == (["The kettle scalded me."], [ERASED])
    assert tables_holding(api.ledger, ANNA) == []


def test_a_ticket_that_was_moved_to_another_customer_is_theirs_alone(api):
    annas, bos = consumer(api, ANNA, "The toaster sparks", "Anna Berg"), consumer(api, BO, "Late", "Bo Ek")
    api.ticket(annas, "T-9", issue="My wheelchair tipped", status="waiting for the wheelchair")
    move(api, f"{annas}/tickets/T-9", bos)
    bundle = api.auditor.request("GET", f"{annas}/bundle").content
    assert api.auditor.post("/audit/bundle/verify", files={"file": ("case.zip", bundle)})["ok"]
    with zipfile.ZipFile(io.BytesIO(bundle)) as archive:
        shown = [archive.read(name).decode() for name in archive.namelist()]
    shown += [api.manager.request("GET", f"{annas}/{page}").text for page in ("timeline", "report", "replay")]
    assert [text for text in (*shown, exported(api, ANNA)) if "wheelchair" in text] == []
    erase(api, WHY | {"person": BO})
    assert (tables_holding(api.ledger, "wheelchair"), texts(api, annas)) == ([], ["The toaster sparks."])


def test_a_message_table_files_each_row_under_the_account_that_it_names(api):
    consumer(api, ANNA, "The toaster sparks", "Anna Berg")
    bos = consumer(api, BO, "Late", "Bo Ek")
    table = f"id,time,account,text\n1,{NOON},Anna Berg,My IBAN is DE02\n2,{NOON},Bo Ek,Still late\n"
    assert "another account" in upload(api, bos, "chat.csv", table.encode())["warnings"][-1]
    assert ("IBAN" in exported(api, ANNA), "IBAN" in exported(api, BO)) == (True, False)
    erase(api, WHY | {"person": ANNA})
    assert (sorted(texts(api, bos)), tables_holding(api.ledger, "IBAN")) == (["Late.", "Still late"], [])


@pytest.mark.parametrize(
    ("row", "status"), [(f"Anna Berg,{ANNA},x", 404), (f"Bo Ek,{BO},ask {ANNA} first", 200)]
)
def test_a_table_that_was_not_understood_goes_if_a_row_is_theirs(api, row, status):
    consumer(api, ANNA, "The toaster sparks", "Anna Berg")
    bos = consumer(api, BO, "Late", "Bo Ek")
    file = upload(api, bos, "list.csv", f"name,email,note\nCy Dahl,cy@post.example,y\n{row}\n".encode())
    assert file["unread"]
    erase(api, WHY | {"person": ANNA})
    assert api.agent.request("GET", f"{bos}/evidence/{file['id']}/content").status_code == status


def test_an_everyday_word_at_their_own_firm_is_not_taken_for_a_short_name(api):
    account = api.account("Oak Ltd", contacts=[{"name": "高峰", "email": "gf@oak.example"}])
    case, peak = api.case(account), "用电高峰时烤箱跳闸"
    for note in ("已致电高峰，无人接听", "高峰先生要求退款", peak):
        say(api, case, note, party="support")
    assert erase(api, WHY | {"person": "gf@oak.example"})["left_elsewhere"] == 1
    say(api, case, "高峰期很慢", party="support")
    assert texts(api, case) == [ERASED, ERASED, peak, "高峰期很慢"]


def test_other_words_under_one_id_and_time_are_not_lost_on_another_case(api):
    account = api.account()
    first, second = api.case(account), api.case(account)
    say(api, first, "The oven is cold.", source_id="1", occurred_at=NOON)
    say(api, second, "The invoice is wrong.", source_id="1", occurred_at=NOON)
    assert (texts(api, first), texts(api, second)) == (["The oven is cold."], ["The invoice is wrong."])


def test_a_message_that_two_accounts_shared_is_parted_by_moving_it_and_reading_the_table(api):
    alder, birch = api.case(api.account("Alder Ltd")), api.case(api.account("Birch Ltd"))
    message = say(api, alder, "Our IBAN is DE02.", source_id="1", occurred_at=NOON)
    file_under_both(api.ledger, message["id"], birch)
    table = upload(api, birch, "chat.csv", f"id,time,text\n1,{NOON},The oven is cold.\n".encode())
    move(api, f"{birch}/messages/{message['id']}", alder)
    api.agent.post(f"{birch}/evidence/{table['id']}/read")
    api.work()
    assert (texts(api, alder), texts(api, birch)) == (["Our IBAN is DE02."], ["The oven is cold."])


def test_a_file_that_two_accounts_shared_is_parted_by_removing_it(api):
    alder, birch = api.case(api.account("Alder Ltd")), api.case(api.account("Birch Ltd"))
    file = upload(api, alder, "manual.txt", b"Keep the vents clear.")
    file_under_both(api.ledger, file["id"], birch)
    api.agent.post(f"{birch}/evidence/{file['id']}/remove", {"reason": "Misfiled."})
    assert api.admin.get("/shared-records")["items"] == []
    assert upload(api, birch, "manual.txt", b"Keep the vents clear.")["id"] != file["id"]


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("accounts", "name,email\nJack Banks,j1@gmail.com\nJack Bank,j2@gmail.com"),
        ("accounts", "name,postcode\nAnn Lee,N1 1AA\nAnn Lee,E2 2BB"),
        (
            "tickets",
            "Ticket,Created,Customer,Phone\n1,2026-05-01,Al Li,900111\n1,2026-05-01,Al Li,900222",
        ),
        (
            "tickets",
            "工单号,创建时间,客户,联系电话\n1,2026-05-01,王伟,62751001\n2,2026-05-01,王伟,62751002",
        ),
    ],
)
def test_consumers_whose_identifiers_differ_stay_apart_however_often_they_are_imported(api, kind, table):
    assert (load(api, kind, table)["imported"], load(api, kind, table)["unchanged"]) == (2, 2)
    assert len(api.agent.get("/accounts")["items"]) == 2


def test_a_namesakes_ticket_with_another_phone_does_not_join_the_case(api):
    _, case = case_of(api, "Ann Lee", {"name": "Ann Lee", "phone": "07700 900111"})
    rows = "1,2026-05-01,Ann Lee,+44 7700 900111\n2,2026-05-01,Ann Lee,07700 900222"
    upload(api, case, "tickets.csv", f"Ticket ID,Created,Customer,Phone\n{rows}".encode())
    assert [ticket["ticket_id"] for ticket in api.agent.get(f"{case}/tickets")["items"]] == ["1"]
