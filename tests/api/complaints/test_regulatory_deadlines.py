from uuid import UUID

from application.ledger.use_cases import Receipt, command
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.commitments import Commitments
from domain.policy.policy import PolicyChanged
from domain.policy.rules import Rules
from tests.support.casework import WHY, events, id_of, merge, say
from tests.support.complaints import complaint, deadlines, respond, under
from tests.support.fixtures import sqlite_only


def state(client, case, **facts):
    return client.post(f"{case}/complaint", facts, method="PATCH")


def commitment(api, case):
    return f"{case}/commitments/{complaint(api, case)['deadlines'][0]['id']}"


def test_deadline_attaches_and_only_a_final_response_keeps_it(api, clock):
    under(api, "uk_fca")
    case = api.case()
    assert deadlines(api, case) == {"uk_fca": ("2026-07-27", "open")}
    assert [one["due_at"][:10] for one in api.agent.get("/work")["items"] if one["kind"] == "deadline"] == [
        "2026-07-27"
    ]
    assert "deadline" in [one["kind"] for one in api.auditor.get(f"{case}/replay")["decisions"]]
    for client in (api.agent, api.manager):
        assert client.refused(409, f"{commitment(api, case)}/keep")["code"] == "final_response_needed"
    respond(api, case, "2026-06-01", "holding")
    assert api.agent.post(f"{case}/close")["warnings"]
    assert deadlines(api, case) == {"uk_fca": ("2026-07-27", "open")}
    before = api.position
    response = respond(api, case, "2026-06-01")
    api.agent.post(f"{commitment(api, case)}/keep")
    clock.advance(days=70)
    api.work()
    assert deadlines(api, case) == {"uk_fca": ("2026-07-27", "kept")}
    assert not events(api, "case.commitment_missed")
    assert not api.agent.get("/work")["items"]
    assert api.auditor.get(f"{case}/replay")["regulated"]["deadlines"][0]["kept_by"] == response
    changes = api.auditor.get(f"{case}/changes", since=before)["changes"]
    assert [one["after"][-4:] for one in changes if one["what"] == "deadline uk_fca"] == ["kept"]


@sqlite_only
def test_presets_attach_by_product_or_tag_and_to_cases_that_were_open(api):
    case, closed = api.case(), api.case()
    api.agent.post(f"{closed}/close")
    presets = {"uk_fca_payments": {"products": ["Debit card"]}, "asic_rg271_hardship": {"tags": ["hardship"]}}
    under(api, "UK-FCA", presets=presets)
    assert (list(deadlines(api, case)), deadlines(api, closed)) == (["uk_fca"], {})
    state(api.agent, case, product="debit CARD")
    api.agent.post(f"{case}/tags", {"tags": ["Hardship"]})
    api.manager.post(f"{commitment(api, case)}/cancel", WHY)
    say(api, case, "Any news?")
    assert list(deadlines(api, case)) == ["uk_fca_payments", "uk_fca"]
    problem = api.admin.refused(
        422, "/policy", {"rules": {"deadlines": {"automatic": ["fca"]}}}, method="PUT"
    )
    assert problem["detail"].startswith("deadlines.automatic")


@sqlite_only
def test_response_of_the_first_day_keeps_a_deadline_that_is_added_later(api, clock):
    case = api.case()
    api.agent.post(f"{case}/phone-answers", {"to": "Ann", "text": "Not upheld.", "kind": "final_response"})
    clock.advance(days=90)
    api.agent.post(f"{case}/commitments", {"preset": "uk_fca"})
    api.agent.post(f"{case}/commitments", {"preset": "us_cfpb", "received_at": "2026-08-28"})
    assert [status for _, status in deadlines(api, case).values()] == ["kept", "open"]


@sqlite_only
def test_holding_response_extends_only_if_it_went_in_time(api, clock):
    under(api, "uk_fca_payments", "us_cfpb", "asic_rg271")
    case = api.case()
    clock.advance(days=25)
    api.work()
    holding = respond(api, case, "2026-06-22", "holding")
    assert deadlines(api, case) == {
        "us_cfpb": ("2026-06-16", "overdue"),
        "asic_rg271": ("2026-07-01", "open"),
        "uk_fca_payments": ("2026-07-20", "open"),
    }
    assert [one["missed"] for one in complaint(api, case)["deadlines"]] == [True, False, False]
    respond(api, case, "2026-06-25")
    assert deadlines(api, case)["uk_fca_payments"] == ("2026-07-20", "kept")
    api.manager.post(f"{case}/responses/{holding}/retract", WHY)
    assert deadlines(api, case)["uk_fca_payments"] == ("2026-06-22", "kept_late")


@sqlite_only
def test_summary_resolution_counts_within_three_business_days_and_otherwise_lapses(api, clock):
    under(api, "uk_fca", "uk_fca_summary")
    quick, slow = api.case(), api.case()
    clock.advance(days=5)
    api.work()
    respond(api, quick, "2026-06-04", "summary_resolution")
    respond(api, slow, "2026-06-05", "summary_resolution")
    assert deadlines(api, quick)["uk_fca"][1] == "kept"
    assert deadlines(api, slow) == {"uk_fca": ("2026-07-27", "open")}
    assert not events(api, "case.commitment_missed")


@sqlite_only
def test_older_message_brings_it_forward_and_only_a_manager_puts_it_back(api):
    under(api, "uk_fca")
    case = api.case()
    say(api, case, "The oven is cold.", occurred_at="2026-05-19T23:30:00Z")
    assert deadlines(api, case)["uk_fca"][0] == "2026-07-15"
    for facts in ({"received_at": "2026-05-25"}, {"forwarded_at": "2026-05-25"}, {"is_complaint": False}):
        api.agent.refused(403, f"{case}/complaint", facts, method="PATCH")
    state(api.manager, case, received_at="2026-05-25")
    assert deadlines(api, case)["uk_fca"][0] == "2026-07-20"
    state(api.manager, case, is_complaint=False)
    assert deadlines(api, case) == {}
    state(api.agent, case, is_complaint=True)
    api.manager.post(commitment(api, case), WHY | {"due_at": "2026-08-01"}, method="PATCH")
    state(api.agent, case, received_at="2026-05-01")
    assert deadlines(api, case) == {"uk_fca": ("2026-08-01", "open")}


@sqlite_only
def test_merged_complaints_keep_the_earlier_deadline(api, clock):
    under(api, "uk_fca")
    first = api.case(account := api.account())
    clock.advance(days=3)
    merge(api.agent, first, second := api.case(account))
    assert [one["due_at"][:10] for one in complaint(api, second)["deadlines"]] == ["2026-07-27"]


@sqlite_only
def test_closing_and_responses_take_an_earlier_date_but_no_impossible_one(api, clock):
    case = api.case()
    clock.advance(days=9)
    for day, words in (("2026-05-31", "before the complaint was received"), ("2026-06-12", "future")):
        assert words in api.agent.refused(422, f"{case}/close", {"closed_at": day})["detail"]
        sent = {"sent_at": day, "channel": "letter", "note": "Posted."}
        assert words in api.agent.refused(422, f"{case}/responses", sent)["detail"]
    api.agent.post(f"{case}/close", {"closed_at": "2026-06-03", "outcome": "Partially upheld"})
    (closing,) = events(api, "case.closed")
    assert (closing["occurred_at"][:10], closing["recorded_at"][:10]) == ("2026-06-03", "2026-06-10")
    (line,) = api.auditor.get("/reports/complaints")["items"]
    assert (line["closed_on"], line["days_open"]) == ("2026-06-03", 2)
    state(api.agent, case, referred_at="2026-06-08", referral_reference="PNX-1")
    assert [complaint(api, case)[name] for name in ("outcome", "referred")] == ["partly_upheld", True]


def test_policy_stored_by_an_earlier_release_gains_what_its_presets_lacked():
    old = {"uk_fca_payments": {"title": "Ours", "days": 10}, "own": {"title": "Own", "days": 5}}
    rules = Rules.model_validate(PolicyChanged.upcast(1, {"rules": {"deadlines": {"presets": old}}})["rules"])
    presets = rules.deadlines.presets
    assert set(presets) == {*old, "uk_fca_payments_exceptional", "uk_fca_summary"}
    assert (presets["uk_fca_payments"].days, presets["uk_fca_payments"].referral_months) == (10, 6)
    assert not presets["own"].ombudsman


@sqlite_only
def test_deadline_that_an_earlier_release_recorded_as_kept_stays_so(api):
    @command(Role.OPERATOR)
    def keep_on_somebodys_word(tx, case_id, deadline_id) -> Receipt:
        Commitments.of(case := tx.get(Case, case_id)).keep(deadline_id, tx.now, None, tx.by)
        tx.save(case)
        return Receipt(id=case_id)

    case = api.case()
    deadline = api.agent.post(f"{case}/commitments", {"preset": "uk_fca"})["id"]
    keep_on_somebodys_word(api.operator, UUID(id_of(case)), UUID(deadline))
    recorded = complaint(api, case)["deadlines"]
    under(api, "uk_fca")
    state(api.manager, case, received_at="2026-01-05")
    respond(api, case, "2026-05-30")
    assert (complaint(api, case)["deadlines"], recorded[0]["status"]) == (recorded, "kept")
