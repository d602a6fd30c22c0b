"""An erasure takes what is the subject's, and only points out where others mention them."""

import json

import pytest

from domain.model import ERASED
from tests.support.fixtures import sqlite_only
from tests.support.mixing import file_under_both
from tests.support.personal_data import (
    ADDRESS,
    COMPLAINT,
    CONTACT,
    NAME,
    PERSON,
    complaint,
    consumer,
    erase,
    files_holding,
    say,
    tables_holding,
    texts,
    upload,
)

WHY = {"reason": "They asked."}
MANUAL = b"Keep the vents clear."


def content(api, case, file):
    return api.agent.request("GET", f"{case}/evidence/{file['id']}/content").content


def preview(api, request=PERSON):
    return api.admin.post("/erasures/preview", request)


@pytest.mark.parametrize(
    ("name", "said"),
    [("Next Ltd", "Next time the door may break my hand."), ("高峰", "每天高峰期烤箱都会烫伤人。")],
)
def test_a_word_in_another_customers_records_is_listed_and_stays(api, name, said):
    own, other = api.case(api.account(name)), api.case(api.account("Birch Foods"), key="birch")
    say(api, own, "Our lorry was late.")
    message, file = say(api, other, said), upload(api, other, "note.txt", said.encode())
    api.legal.post(f"{other}/legal-guidance", {"summary": said})
    request = WHY | {"account": name}
    listed = preview(api, request)["elsewhere"]
    assert {one["id"] for one in listed} == {message["id"], file["id"], other.rpartition("/")[2]}
    assert {(*one["cases"], one["excerpt"]) for one in listed} == {("birch", None)}

    assert erase(api, request)["left_elsewhere"] == 3
    later = say(api, other, f"{said}!")
    api.work()
    assert ("erased" in later, texts(api, own), texts(api, other)) == (False, [ERASED], [said, f"{said}!"])
    assert content(api, other, file) == said.encode()
    assert api.agent.get(f"{other}/report")["guidance"][0]["summary"] == said

    erase(api, request, also_erase=[message["id"]])
    assert texts(api, other) == [ERASED, f"{said}!"]
    assert api.auditor.post("/audit/verify")["ok"]


@sqlite_only
def test_only_what_the_preview_lists_can_be_chosen(api, cli):
    complaint(api)
    other = api.case(api.account("Birch Foods"))
    named, stranger = say(api, other, f"{NAME} recommended you."), say(api, other, "Our mixer rattles.")
    assert (
        "elsewhere"
        in api.admin.refused(422, "/erasures", PERSON | {"also_erase": [stranger["id"]]})["detail"]
    )
    shown = cli("erase", "--person", ADDRESS, "--reason", "x", "--dry-run").out
    assert f'recommended you.". To erase it, add --also-erase {named["id"]}' in shown
    cli("erase", "--person", ADDRESS, "--reason", "x", "--also-erase", named["id"])
    assert texts(api, other) == [ERASED, "Our mixer rattles."]


def test_a_file_that_two_accounts_each_uploaded_goes_only_from_the_erased_one(api):
    cases = [api.case(api.account(name)) for name in ("Alder Mills", "Birch Foods")]
    files = [upload(api, case, "manual.txt", MANUAL) for case in cases]
    erase(api, WHY | {"account": "Alder Mills"})
    api.agent.refused(404, f"{cases[0]}/evidence/{files[0]['id']}/content", method="GET")
    assert content(api, cases[1], files[1]) == MANUAL
    third = api.case(api.account("Cedar Cafe"))
    assert content(api, third, upload(api, third, "manual.txt", MANUAL)) == MANUAL
    assert "erased" in upload(api, cases[0], "manual.txt", MANUAL)["erased"]


def test_a_record_that_an_earlier_release_shared_waits_to_be_chosen(api, ledger):
    cases = [api.case(api.account(name)) for name in ("Alder Mills", "Birch Foods")]
    file, request = upload(api, cases[0], "manual.txt", MANUAL), WHY | {"account": "Alder Mills"}
    file_under_both(ledger, file["id"], cases[1])
    assert [one["id"] for one in preview(api, request)["elsewhere"]] == [file["id"]]
    erase(api, request)
    assert content(api, cases[1], file) == MANUAL
    assert erase(api, request, also_erase=[file["id"]])["files"] == 1


def test_a_consumer_loses_her_whole_account_and_her_namesake_nothing(api, ledger, tmp_path):
    own = consumer(api, ADDRESS, "The kettle scalded my wrist")
    other = consumer(api, "ilse@elsewhere.example", "The toaster smokes")
    assert preview(api)["elsewhere"] == []
    assert erase(api)["status"] == "complete"
    assert tables_holding(ledger, "scalded", ADDRESS) == files_holding(tmp_path, "scalded", ADDRESS) == []
    assert api.agent.get("/search", q="scalded")["items"] == []
    register = json.dumps(api.manager.get("/reports/complaints"))
    assert ("toaster smokes" in register, register.count(NAME)) == (True, 1)

    kept, blanked = say(api, other, f"{NAME} here again.", author=NAME), say(api, own, "And it leaks.")
    assert ("erased" in kept, ERASED in blanked["erased"]) == (False, True)
    assert texts(api, other) == ["The toaster smokes.", f"{NAME} here again."]
    third = consumer(api, "varnhagen@third.example", "The iron drips")
    assert texts(api, third) == ["The iron drips."]


def test_a_reply_whose_text_is_kept_out_says_so(api):
    own = consumer(api, ADDRESS, "The kettle scalded my wrist")
    other = consumer(api, "ilse@elsewhere.example", "The toaster smokes")
    erase(api)
    draft = {"kind": "acknowledgement", "channel": "email", "text": "Thank you for writing to us."}
    kept = api.agent.post(f"{other}/replies", draft | {"to": "ilse@elsewhere.example"})
    blanked = api.agent.post(f"{own}/replies", draft | {"to": ADDRESS})
    assert (kept["text"], "erased" in kept) == (draft["text"], False)
    assert (blanked["text"], ERASED in blanked["erased"]) == (ERASED, True)


@sqlite_only
def test_a_name_that_two_people_have_erases_neither(api):
    own = consumer(api, ADDRESS, "The kettle leaks")
    other = consumer(api, "ilse@elsewhere.example", "The toaster smokes")
    assert api.admin.refused(422, "/erasures", WHY | {"person": NAME})["code"] == "ambiguous_person"
    erase(api, WHY | {"person": NAME, "account": api.agent.get(own)["account_id"]})
    assert (texts(api, own), texts(api, other)) == ([ERASED], ["The toaster smokes."])


@sqlite_only
def test_an_address_that_a_household_shares_erases_only_the_one_who_is_meant(api):
    own = consumer(api, ADDRESS, "The kettle leaks")
    other = consumer(api, ADDRESS, "The toaster smokes", name="Tom Brandt")
    assert api.admin.refused(422, "/erasures", PERSON)["code"] == "ambiguous_person"
    erase(api, account=api.agent.get(own)["account_id"])
    say(api, other, "It still smokes.", sender=ADDRESS)
    assert (texts(api, own), texts(api, other)) == ([ERASED], ["The toaster smokes.", "It still smokes."])


@sqlite_only
def test_a_colleagues_words_and_a_namesake_at_her_firm_stay(api):
    namesake = {"name": NAME, "email": "ilse.v2@quayside.example"}
    case = api.case(api.account("Quayside Mills Ltd", contacts=[CONTACT, namesake]))
    say(api, case, COMPLAINT, author=NAME, sender=ADDRESS.replace("@", "+shop@"))
    say(api, case, "The mixer rattles.", author=NAME, sender=namesake["email"])
    say(api, case, f"{NAME} and I were both burnt.", author="Tom Brandt")
    erase(api)
    assert texts(api, case) == [ERASED, "The mixer rattles.", f"{NAME} and I were both burnt."]
    contacts = api.agent.get(f"/accounts/{api.agent.get(case)['account_id']}")["contacts"]
    assert [contact["email"] for contact in contacts] == [ERASED, namesake["email"]]


def test_a_contract_that_she_signed_stays_unless_chosen(api):
    case, signed = complaint(api), f"Service Agreement\n\nSigned for Quayside Mills by {NAME}".encode()
    file = upload(api, case, "signed.txt", signed)
    assert [one["name"] for one in preview(api)["elsewhere"]] == ["signed.txt"]
    erase(api)
    api.work()
    assert content(api, case, file) == signed
    assert erase(api, also_erase=[file["id"]])["files"] == 1


@sqlite_only
def test_a_firms_contact_goes_on_writing_for_another_firm(api):
    cases = [api.case(api.account(name, contacts=[CONTACT])) for name in ("Alder Mills", "Birch Foods")]
    for case in cases:
        say(api, case, COMPLAINT, sender=ADDRESS)
    erase(api, WHY | {"account": "Alder Mills"})
    say(api, cases[1], "Any news?", sender=ADDRESS)
    assert [texts(api, case) for case in cases] == [[ERASED], [COMPLAINT, "Any news?"]]


def test_a_mixed_export_goes_before_and_after_and_the_others_rows_stay(api, ledger):
    own, other = (api.case(api.account(name)) for name in ("Alder Mills", "Birch Foods"))
    rows = (
        "Ticket ID,Account,Date,Issue\nT-1,Alder Mills,2026-05-20,Rye burnt\nT-2,Birch Foods,2026-05-20,Mixer"
    )
    upload(api, own, "first.csv", rows.encode())
    upload(api, other, "nothing new.csv", rows.encode() + b"\n")
    assert erase(api, WHY | {"account": "Alder Mills"})["files"] == 2
    assert (
        ERASED
        in upload(api, other, "later.csv", f"{rows}\nT-3,Alder Mills,2026-05-21,Rye".encode())["erased"]
    )
    api.work()
    assert tables_holding(ledger, "Alder", "Rye ", "Rye'") == []
    assert "vault" in tables_holding(ledger, "Mixer")


@sqlite_only
def test_her_later_mail_goes_with_its_attachments_and_an_import_says_so(api, ledger):
    case = complaint(api)
    erase(api)
    mail = (
        f"From: {ADDRESS}\nSubject: Photo\nContent-Type: multipart/mixed; boundary=b\n\n--b\n\nSee %s.\n--b\n"
        "Content-Disposition: attachment; filename=door.txt\n\nThe door of my flat, %s.\n--b--\n"
    )
    upload(api, case, "m.eml", (mail % ("this", "front")).encode())
    file = {"file": ("n.eml", (mail % ("that", "back")).encode())}
    assert any(ERASED in warning for warning in api.agent.post("/imports/messages", files=file)["warnings"])
    api.work()
    assert tables_holding(ledger, ADDRESS, "my flat", "See th") == []


@sqlite_only
def test_an_account_opened_for_her_later_stays_empty(api, ledger):
    complaint(api)
    erase(api)
    opened = api.agent.post("/accounts", {"name": NAME, "contacts": [CONTACT]})
    say(api, api.case(opened["id"], title="My kettle leaks"), "It scalded me.")
    assert (ERASED in opened["erased"], tables_holding(ledger, "Varnhagen", "kettle", "scalded")) == (
        True,
        [],
    )


@sqlite_only
def test_an_erased_account_takes_over_no_living_customer(api):
    gone, living = api.account("Alder Mills", terms=None), api.account("Birch Foods", terms=None)
    case = api.case(living)
    erase(api, WHY | {"account": "Alder Mills"})
    moves = {f"/accounts/{living}/merge": {"into": gone}, f"{case}/move": {"account_id": gone}}
    for path, request in moves.items():
        assert api.manager.refused(409, path, WHY | request)["code"] == "account_was_erased"


def test_free_text_in_a_status_product_or_channel_is_erased_and_changes_no_credit(api, ledger, tmp_path):
    typed = {"purchase_channel": f"Stall of {NAME}", "tier": f"Gold, says {NAME}"}
    account = api.account("Quayside Mills Ltd", contacts=[CONTACT], **typed)
    case = api.case(account)
    labels = {"status": f"Closed by {NAME}", "product": f"Oven for {NAME}", "fault": f"{NAME} dropped it"}
    api.ticket(case, **labels)
    say(api, case, "We rang.", "support", channel=f"Call to {NAME}")
    finding = next(f for f in api.agent.get(f"{case}/findings")["items"] if "channel" in f["finding_type"])
    api.manager.post(f"{case}/findings/{finding['finding_id']}/dismiss", WHY)
    assert api.agent.get(f"{case}/tickets/T-1").items() >= labels.items()
    assert "Varnhagen" not in json.dumps(api.auditor.get("/events"))

    def conclusions():
        findings = api.agent.get(f"{case}/findings")["items"]
        return [(f["finding_id"], f["status"]) for f in findings], api.agent.get(f"{case}/sla")["rows"]

    before = conclusions()
    erase(api)
    assert tables_holding(ledger, "Varnhagen") == files_holding(tmp_path, "Varnhagen") == []
    assert (conclusions(), api.agent.get(f"{case}/tickets/T-1")["status"]) == (before, "closed")
    position = api.position
    api.ticket(case, **labels)
    assert (api.position, api.auditor.post("/audit/verify")["ok"]) == (position, True)


@sqlite_only
def test_a_product_that_others_have_too_outlives_an_account(api):
    cases = [api.case(api.account(name)) for name in ("Alder Mills", "Birch Foods")]
    for case in cases:
        api.ticket(case, product="Oven Pro", fault="Door sticks")
    erase(api, WHY | {"account": "Alder Mills"})
    for case in cases:
        assert "systemic_issue" in [one["finding_type"] for one in api.agent.get(f"{case}/findings")["items"]]
