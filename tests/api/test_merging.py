import pytest

from tests.support.casework import WHY, id_of, listed, merge, say, ticket_ids, to
from tests.support.clients import TERMS
from tests.support.compensation import credit, grounds, issue, issued, propose, refused_credit
from tests.support.fixtures import sqlite_only

EXCLUSION = "non_authorized_channel"
RESOLD = "We bought the oven from Bargain Barn."


@pytest.fixture
def pair(api):
    account = api.account()
    return api.case(account), api.case(account)


def exemptions(api, case):
    return [row["exemption_applies"] for row in api.agent.get(f"{case}/sla")["rows"]]


def rule(api, case, applies):
    ruling = {"summary": "Ruled.", "exclusion": EXCLUSION, "exclusion_applies": applies}
    api.legal.post(f"{case}/legal-guidance", ruling)


def merge_accounts(api, duplicate, survivor):
    return api.manager.post(f"/accounts/{duplicate}/merge", WHY | {"into": survivor})


def test_merged_case_hands_over_everything(api, pair):
    old, kept = pair
    third = api.case(api.account("Quayside Mills"))
    api.ticket(old)
    say(api, old, "The oven is cold.")
    api.agent.post(f"{old}/evidence", files={"file": ("site.txt", b"Inspection of the burner.")})
    api.agent.post(f"{old}/outages", {"outage_id": "INC-1", "started_at": "2026-05-04T06:00Z"})
    api.agent.post(f"{old}/commitments", {"preset": "uk_fca"})
    api.agent.post(f"{old}/social-media-risks", {"platform": "X", "summary": "A thread."})
    api.agent.post(f"{old}/links", {"case": id_of(third)})
    api.agent.post(f"{old}/tags", {"tags": ["vip"]})
    api.agent.post(f"{old}/assign", {"owner_id": api.agent.id})
    for case, order in ((old, "1"), (kept, "2")):
        api.agent.post(f"{case}/fields", {"fields": {"order": order, f"only {order}": "x"}}, method="PATCH")
    parts = ("tickets", "messages", "evidence", "outages", "commitments", "social-media-risks", "links")
    held, before = {part: len(api.agent.get(f"{old}/{part}")["items"]) for part in parts}, api.position

    assert "order" in merge(api.agent, old, kept)["warnings"][0]
    assert {part: len(api.agent.get(f"{kept}/{part}")["items"]) for part in parts} == held
    summary = api.agent.get(kept)
    assert (summary["tags"], summary["owner_id"]) == (["vip"], api.agent.id)
    assert summary["fields"] == {"order": "2", "only 1": "x", "only 2": "x"}
    assert (api.agent.get(old)["merged_into"], ticket_ids(api, old)) == (id_of(kept), [])
    assert len(api.agent.get(f"{old}/sla", known_at=before)["rows"]) == 1
    assert api.agent.refused(409, f"{old}/reopen")["code"] == "case_was_merged"


@sqlite_only
def test_what_still_arrives_at_a_merged_case_reaches_the_survivor(api, pair):
    old, kept = pair
    merge(api.agent, old, kept)
    api.ticket(old)
    say(api, old, "Any news?")
    assert ticket_ids(api, kept) == ["T-1"]
    assert [len(api.agent.get(f"{case}/messages")["items"]) for case in pair] == [0, 1]


@sqlite_only
def test_merge_is_refused_across_accounts_in_a_circle_or_with_money_outstanding(api, pair):
    old, kept = pair

    def refusal(case, into, status=409):
        return api.agent.refused(status, f"{case}/merge", WHY | {"into": id_of(into)})["code"]

    assert refusal(old, old, 422) == "invalid_input"
    assert refusal(old, api.case(api.account("Quayside Mills"))) == "accounts_differ"
    offer = propose(api.agent, old, 100)
    assert refusal(old, kept) == "compensation_outstanding"
    issue(api.agent, old, offer)
    merge(api.agent, old, kept)
    assert refusal(kept, old) == refusal(old, kept) == "case_was_merged"


@sqlite_only
def test_merge_neither_pays_a_breach_twice_nor_resets_a_limit(api, pair, clock):
    old, kept = pair
    api.ticket(old)
    issue(api.agent, old, credit(api.agent, old, 400))
    clock.advance(days=60)
    merge(api.agent, old, kept)
    assert refused_credit(api.agent, kept, 201)
    assert credit(api.agent, kept, 200)["status"] == "escalated"


@sqlite_only
def test_ticket_moves_unless_that_would_part_it_from_a_credit_or_reset_a_limit(api, pair):
    first, second = pair
    api.ticket(first, "T-1")
    credit(api.agent, first, 400)
    api.ticket(first, "T-10")
    assert api.manager.refused(409, f"{first}/tickets/T-1/move", to(second))["code"] == "already_compensated"
    api.agent.refused(403, f"{first}/tickets/T-10/move", to(second))
    api.manager.post(f"{first}/tickets/T-10/move", to(second))
    assert (ticket_ids(api, first), ticket_ids(api, second)) == (["T-1"], ["T-10"])


@sqlite_only
@pytest.mark.parametrize("moved", ["ticket", "message", "case"])
def test_no_move_sheds_a_pending_exclusion(api, pair, moved):
    first, second = pair
    api.ticket(first)
    message = say(api, first, RESOLD)
    assert exemptions(api, first) == ["pending_legal"]
    if moved == "case":
        merge(api.agent, first, second)
    else:
        api.agent.post(
            f"{first}/{'tickets/T-1' if moved == 'ticket' else f'messages/{message}'}/move", to(second)
        )
    holder = first if moved == "message" else second
    assert exemptions(api, holder) == ["pending_legal"]
    assert refused_credit(api.agent, holder, 100)
    rule(api, holder, False)
    assert credit(api.agent, holder, 100)["status"] == "approved"


@sqlite_only
def test_ruling_on_one_case_never_frees_another_cases_ticket(api, pair):
    first, second = pair
    api.ticket(first)
    say(api, first, RESOLD)
    rule(api, second, False)
    [warning] = merge(api.agent, first, second)["warnings"]
    assert "waits for legal" in warning
    assert refused_credit(api.agent, second, 100) == "exclusion_pending"
    rule(api, second, False)
    assert exemptions(api, second) == ["no"]


@sqlite_only
def test_moving_a_ticket_away_from_its_late_claim_does_not_make_it_timely(api):
    account = api.account(terms=TERMS | {"credits": [TERMS["credits"][0] | {"claim_within_days": 5}]})
    first, second = api.case(account), api.case(account)
    api.ticket(first)
    say(api, first, "We want our credit.")
    api.agent.post(f"{first}/tickets/T-1/move", to(second))
    assert "late_claim" in grounds(credit(api.agent, second, 5))


@sqlite_only
def test_message_takes_its_attachment_along(api, pair):
    first, second = pair
    mail = (
        b"From: ines@harbour.example\nSubject: Oven\nDate: Mon, 4 May 2026 09:00:00 +0000\n"
        b'Content-Type: multipart/mixed; boundary="b"\n\n--b\nContent-Type: text/plain\n\nSee the log.\n--b\n'
        b'Content-Type: text/plain\nContent-Disposition: attachment; filename="log.txt"\n\n'
        b"Burner fault.\n--b--\n"
    )
    api.agent.post(f"{first}/evidence", files={"file": ("mail.eml", mail)})
    message = api.agent.get(f"{first}/messages")["items"][0]
    api.agent.post(f"{first}/messages/{message['id']}/move", to(second))
    assert "log.txt" in [file["name"] for file in api.agent.get(f"{second}/evidence")["items"]]


@sqlite_only
def test_manager_moves_a_case_to_the_right_account(api):
    wrong, right = api.account(purchase_channel="Bargain Barn"), api.account("Quayside Mills")
    case, twin = api.case(wrong), api.case(right)
    api.ticket(case)
    api.ticket(twin)
    api.agent.refused(403, f"{case}/move", WHY | {"account_id": right})
    assert api.manager.refused(409, f"{case}/move", WHY | {"account_id": right})["code"] == "id_taken"
    api.agent.post(f"{twin}/tickets/T-1/retract", WHY)
    api.manager.post(f"{case}/move", WHY | {"account_id": right})
    assert listed(api.agent, account_id=right) == [case, twin]
    assert exemptions(api, case) == ["pending_legal"]


def test_surviving_account_takes_over_keys_contacts_contracts_and_cases(api):
    contact = {"name": "Ines Duarte", "email": "ines@harbour.example"}
    survivor = api.account("Harbour Bakeries", terms=None, tier="gold")
    duplicate = api.account(
        "Harbour Bakeries Group", external_id="C-9", tier="tin", nps=7, contacts=[contact]
    )
    case = api.case(duplicate)
    api.ticket(case)
    message = say(api, case, "The oven is cold.", sender=contact["email"])
    api.agent.refused(403, f"/accounts/{duplicate}/merge", WHY | {"into": survivor})
    merge_accounts(api, duplicate, survivor)
    for _ in range(2):
        [account] = api.agent.get("/accounts", name="C-9")["items"]
        assert (account["id"], account["aliases"]) == (survivor, ["Harbour Bakeries Group"])
        assert (account["tier"], account["nps"], account["probable_duplicate_of"]) == ("gold", "7", [])
        assert listed(api.agent, account_id=survivor) == [case]
        assert api.agent.get(f"{case}/sla")["rows"][0]["compensation_amount"] == "600.00"
        links = {link["id"] for link in api.agent.get(f"{case}/messages/{message}")["links"]}
        assert links == {id_of(case), survivor, account["contacts"][0]["id"]}
        api.ledger.rebuild()
    again = api.manager.refused(409, f"/accounts/{duplicate}/merge", WHY | {"into": survivor})
    assert again["code"] == "account_was_merged"


def test_ticket_in_both_accounts_becomes_one_and_is_paid_once(api):
    survivor, duplicate = api.account(), api.account("Quayside Mills")
    kept, old = api.case(survivor), api.case(duplicate)
    api.ticket(kept, "T-1")
    api.ticket(old, "t1", hours=31, product="PV-40")
    issue(api.agent, old, credit(api.agent, old, 500))
    assert "response_time_h" in merge_accounts(api, duplicate, survivor)["warnings"][0]
    assert (ticket_ids(api, old), api.agent.get(f"{kept}/tickets/T-1")["product"]) == ([], "PV-40")
    assert len(api.agent.get(f"/accounts/{survivor}/contracts")["items"]) == 1
    assert issued(api, survivor) == {"USD": "500.00"}
    assert refused_credit(api.agent, kept, 101)
    assert credit(api.agent, kept, 100)["status"] == "escalated"


@sqlite_only
def test_account_merge_keeps_the_exclusion_that_its_purchase_channel_triggers(api):
    survivor = api.account(purchase_channel="Direct")
    duplicate = api.account("Quayside Mills", terms=None, purchase_channel="Bargain Barn")
    case = api.case(duplicate)
    api.ticket(case)
    merge_accounts(api, duplicate, survivor)
    assert exemptions(api, case) == ["pending_legal"]


@sqlite_only
def test_account_merge_keeps_amendments_and_refuses_rival_terms(api):
    survivor, duplicate = api.account(terms=TERMS | {"reference": "Other"}), api.account("Quayside Mills")
    rival, first = (
        api.agent.get(f"/accounts/{id}/contracts")["items"][0]["id"] for id in (survivor, duplicate)
    )
    amendment = WHY | {"terms": TERMS | {"warn_at_percent": 50}}
    api.manager.post(f"/accounts/{duplicate}/contracts/{first}/amendments", amendment)
    problem = api.manager.refused(422, f"/accounts/{duplicate}/merge", WHY | {"into": survivor})
    assert problem["code"] == "overlapping_terms"
    api.manager.post(f"/accounts/{survivor}/contracts/{rival}/withdraw", WHY)
    merge_accounts(api, duplicate, survivor)
    versions = api.agent.get(f"/accounts/{survivor}/contracts")["items"]
    assert [(one["amends"], one["effective_from"]) for one in versions] == [
        (None, None),
        (first, "2026-06-01"),
    ]
