"""Legal's ruling stands until legal changes it."""

import random

import pytest

from tests.support.clients import TERMS
from tests.support.compensation import credit, grounds, refused_credit
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

WHY = {"reason": "It was wrong."}
STORM = "force_majeure"
WITH_STORM = TERMS | {"exclusions": [{"id": STORM, "clause": "10"}, *TERMS["exclusions"]]}
DAYS = {"T-1": "2026-03-02T09:00:00Z", "T-2": "2026-04-02T09:00:00Z", "T-3": "2026-05-02T09:00:00Z"}


@pytest.fixture
def account(api):
    return api.account(terms=WITH_STORM)


@pytest.fixture
def case(api, account):
    log(api, case := api.case(account, key="storm"), "T-1")
    return case


def log(api, case, ticket_id, like=None, **facts):
    ticket = {"ticket_id": ticket_id, "priority": "P2", "response_time_h": 30}
    api.agent.post(f"{case}/tickets", ticket | {"opened_at": DAYS[like or ticket_id]} | facts)


def rule(api, case, applies, **more):
    ruling = {"summary": "Ruled.", "exclusion": STORM, "exclusion_applies": applies}
    return api.legal.post(f"{case}/legal-guidance", ruling | more)


def states(api, case):
    return {b["ticket_id"]: b["exemption_applies"] for b in api.agent.get(f"{case}/sla")["breaches"]}


def questions(api, case):
    return [one for one in api.legal.get(f"{case}/escalations")["items"] if one["status"] == "open"]


def alerts(api, case):
    return {alert["kind"]: alert for alert in api.agent.get(f"{case}/report")["alerts"]}


def ask(api, case):
    return api.agent.post(f"{case}/escalations", {"reason": "May we say so?", "to": "legal"})["id"]


def amend(api, account, terms):
    latest = api.agent.get(f"/accounts/{account}/contracts")["items"][-1]["id"]
    amendment = WHY | {"terms": terms, "effective_from": "2026-01-01"}
    api.manager.post(f"/accounts/{account}/contracts/{latest}/amendments", amendment)


def move(api, case, ticket_id, target):
    api.manager.post(f"{case}/tickets/{ticket_id}/move", WHY | {"to": target.rpartition("/")[2]})


def relay(cli, tmp_path, name, *lines, status=0):
    (folder := tmp_path / name).mkdir()
    (folder / "legal.yaml").write_text("\n".join([f"summary: Relayed as {name}.", *lines]))
    return cli("analyze", folder, "--case", "storm", "--out", tmp_path / "out", status=status)


def test_a_ruling_covers_only_the_tickets_that_it_names(api, case):
    log(api, case, "T-2", like="T-1")
    log(api, case, "T-3")
    given = rule(api, case, True, tickets=["t 1"])
    assert states(api, case) == {"T-1": "yes", "T-2": "no", "T-3": "no"}
    sla = api.agent.get(f"{case}/sla")
    assert (sla["totals"][0]["amount"], sla["exclusions"][0]["tickets"]) == ("1200.00", ["T-1"])
    assert api.agent.get(f"{case}/legal-guidance/{given['id']}")["tickets"] == ["T-1"]
    assert refused_credit(api.agent, case, 5, breaches=["T-1"]) == "nothing_owed"
    assert credit(api.agent, case, 5)["breaches"][0]["ticket_id"] == "T-2"
    rule(api, case, False)
    assert set(states(api, case).values()) == {"no"}


def test_what_a_ruling_leaves_out_is_still_pending_and_asked_again(api, case):
    log(api, case, "T-2")
    log(api, case, "T-3")
    api.agent.post(f"{case}/exclusions", WHY | {"exclusion": STORM})
    rule(api, case, True, tickets=["T-1"])
    assert states(api, case) == {"T-1": "yes", "T-2": "pending_legal", "T-3": "pending_legal"}
    assert [one["tickets"] for one in questions(api, case)] == [["T-2", "T-3"]]
    rule(api, case, False, tickets=["T-2", "T-3"])
    assert (states(api, case), questions(api, case)) == ({"T-1": "yes", "T-2": "no", "T-3": "no"}, [])


@sqlite_only
def test_a_ruling_names_an_outage_and_follows_it_to_another_account(api):
    uptime = {"uptime": {"percent": "99.9"}, "credits": [{"metric": "uptime", "fraction_per_hour": "0.01"}]}
    case, other = (api.case(api.account(name, WITH_STORM | uptime)) for name in ("Harbour", "Quayside"))
    for id, day in (("INC-1", "2026-03-02"), ("INC-2", "2026-04-02")):
        outage = {"outage_id": id, "started_at": f"{day}T00:00Z", "ended_at": f"{day}T09:00Z"}
        api.bridge.post(f"{case}/outages", outage)
    rule(api, case, True, tickets=["INC-1"])
    assert states(api, case) == {"INC-1": "yes", "INC-2": "no"}
    api.manager.post(f"{case}/outages/INC-1/move", WHY | {"to": other.rpartition("/")[2]})
    assert states(api, other) == {"INC-1": "yes"}


@pytest.mark.parametrize("ruled", [True, False], ids=["ruled", "pending"])
@pytest.mark.parametrize(
    "exclusions", [[], [{"id": STORM, "metrics": ["uptime"]}], [{"id": "storms"}]], ids=str
)
def test_a_back_dated_amendment_sheds_nothing(api, account, case, exclusions, ruled):
    api.agent.post(f"{case}/exclusions", WHY | {"exclusion": STORM})
    if ruled:
        rule(api, case, True)
    amend(api, account, TERMS | {"exclusions": exclusions})
    assert states(api, case) == {"T-1": "yes" if ruled else "pending_legal"}
    assert refused_credit(api.agent, case, 5) == ("nothing_owed" if ruled else "exclusion_pending")
    for applies in (True, False):
        rule(api, case, applies)
        assert states(api, case) == {"T-1": "yes" if applies else "no"}


@sqlite_only
def test_a_ruling_outlives_withdrawn_terms_but_reaches_no_ticket_under_later_ones(api, account, case):
    rule(api, case, True)
    [terms] = api.agent.get(f"/accounts/{account}/contracts")["items"]
    api.manager.post(f"/accounts/{account}/contracts/{terms['id']}/withdraw", WHY)
    api.manager.post(f"/accounts/{account}/contracts", TERMS | {"exclusions": []})
    log(api, case, "T-3")
    assert states(api, case) == {"T-1": "yes", "T-3": "no"}


@pytest.mark.parametrize("retracted", [True, False])
@pytest.mark.parametrize("elsewhere", [True, False])
def test_a_ticket_logged_again_under_a_new_id_waits_for_legal(api, account, case, retracted, elsewhere):
    rule(api, home := api.case(account) if elsewhere else case, False)
    rule(api, case, True, tickets=["T-1"])
    if retracted:
        api.agent.post(f"{case}/tickets/T-1/retract", WHY)
    log(api, home, "T-9", "T-1", opened_at=f"2026-03-0{4 if retracted else 2}T09:01:00Z")
    log(api, home, "T-3")
    assert states(api, home).items() >= {"T-9": "pending_legal", "T-3": "no"}.items()
    assert refused_credit(api.agent, home, 5, breaches=["T-9"]) == "exclusion_pending"
    assert [one["tickets"] for one in questions(api, home)] == [["T-9"]]
    api.agent.post(f"{home}/tickets/T-9/retract", WHY)
    log(api, home, "T-9", "T-2")
    assert states(api, home)["T-9"] == "pending_legal"
    rule(api, home, False, tickets=["T-9"])
    assert (states(api, home)["T-9"], questions(api, home)) == ("no", [])


@pytest.mark.parametrize("way", ["move", "log again", "merge", "to another account", "merge accounts"])
def test_a_ruling_follows_its_ticket_even_to_a_case_that_legal_cleared(api, account, case, way):
    rule(api, case, True)
    is_abroad = "account" in way
    other = api.case(other_account := api.account("Quayside Mills", WITH_STORM) if is_abroad else account)
    log(api, other, "T-2")
    rule(api, other, False)
    before = api.position
    if way == "merge":
        api.agent.post(f"{case}/merge", WHY | {"into": other.rpartition("/")[2]})
    elif way == "merge accounts":
        api.manager.post(f"/accounts/{account}/merge", WHY | {"into": other_account})
    elif way != "log again":
        move(api, case, "T-1", other)
    if way in {"log again", "merge accounts"}:
        api.agent.post(f"{case}/tickets/T-1/retract", WHY)
        log(api, other, "T-1", "T-3")
    for _ in range(2):
        assert states(api, other) == {"T-1": "yes", "T-2": "no"}
        api.ledger.rebuild()
    assert len(api.agent.get(f"{other}/sla", known_at=before)["breaches"]) == 1
    rule(api, other, False, tickets=["T-1"])
    assert states(api, other) == {"T-1": "no", "T-2": "no"}


@pytest.mark.parametrize(
    ("date", "state"),
    [("2026-05-31", "yes"), ("2026-06-01", "yes"), ("", "yes"), ("2099-01-01", "yes"), ("2026-06-02", "no")],
)
def test_a_relayed_file_replaces_a_ruling_only_if_it_is_newer(api, case, cli, tmp_path, date, state):
    rule(api, case, True, fault_confirmed=False)
    lines = (f"exclusion: {STORM}", "exclusion_applies: no", "fault_confirmed: yes", f"date: {date}")
    relay(cli, tmp_path, "memo", *lines)
    report = api.agent.get(f"{case}/report")
    assert (states(api, case), report["fault_confirmed"]) == ({"T-1": state}, state == "no")
    assert ("outdated_guidance" in alerts(api, case)) == (state == "yes")


@sqlite_only
def test_a_file_names_tickets_and_questions_too(api, case, cli, tmp_path):
    log(api, case, "T-2")
    log(api, case, "T-3")
    first, second = ask(api, case), ask(api, case)
    ruling = (f"exclusion: {STORM}", "exclusion_applies: yes")
    assert "no ticket or outage T-7" in relay(cli, tmp_path, "slip", *ruling, "tickets: [T-7]", status=1).err
    relay(cli, tmp_path, "memo", *ruling, "Tickets: T-1, t3", f"answers: [{first}]")
    assert states(api, case) == {"T-1": "yes", "T-2": "no", "T-3": "yes"}
    assert [one["id"] for one in questions(api, case)] == [second]


def test_a_ruling_that_would_decide_nothing_is_refused(api, account, case):
    bare = [
        api.case(api.account(name, terms))
        for name, terms in (("Ash", None), ("Elm", TERMS | {"exclusions": []}))
    ]
    ruling, before = (
        {"summary": "No.", "exclusion": STORM, "exclusion_applies": True},
        api.legal and api.position,
    )
    for path in bare:
        assert "have none" in api.legal.refused(422, f"{path}/legal-guidance", ruling)["detail"]
        api.agent.refused(422, f"{path}/exclusions", WHY | {"exclusion": STORM})
    for slip in ({"exclusion": "war"}, {"tickets": ["T-7"]}, {"tickets": []}, {"answers": [account]}):
        api.legal.refused(422, f"{case}/legal-guidance", ruling | slip)
    api.legal.refused(422, f"{case}/legal-guidance", {"summary": "No.", "tickets": ["T-1"]})
    assert api.position == before
    amend(api, account, TERMS)
    assert "non_authorized_channel" in api.legal.refused(422, f"{case}/legal-guidance", ruling)["detail"]


def test_guidance_answers_the_questions_that_it_names_or_the_only_one(api, case):
    first, second = ask(api, case), ask(api, case)
    api.legal.post(f"{case}/legal-guidance", {"summary": "A general remark."})
    assert len(questions(api, case)) == 2
    given = api.legal.post(f"{case}/legal-guidance", {"summary": "Yes.", "answers": [second]})
    assert api.agent.get(f"{case}/legal-guidance/{given['id']}")["answers"] == [second]
    api.agent.post(f"{case}/exclusions", WHY | {"exclusion": STORM})
    on_exclusion = {"summary": "Hm.", "answers": [questions(api, case)[1]["id"]]}
    assert "exclusion_applies" in api.legal.refused(422, f"{case}/legal-guidance", on_exclusion)["detail"]
    rule(api, case, False)
    api.legal.post(f"{case}/legal-guidance", {"summary": "Another remark.", "answers": []})
    assert [one["id"] for one in questions(api, case)] == [first]
    api.legal.post(f"{case}/legal-guidance", {"summary": "No."})
    assert questions(api, case) == []


@sqlite_only
def test_legal_names_tickets_and_questions_in_the_console(api, case):
    log(api, case, "T-2")
    first, second, third = (ask(api, case) for _ in range(3))
    legal, ruling = Visitor(api, api.legal), {"exclusion": STORM, "exclusion_applies": "true"}
    legal.do(case, "/guidance", summary="Ruled.", tickets="T-2, ", **ruling, **{f"answers-{first}": "true"})
    assert states(api, case) == {"T-1": "no", "T-2": "yes"}
    legal.do(f"{case}/escalations/{third}", "/guidance", summary="You may.")
    assert [one["id"] for one in questions(api, case)] == [second]


@pytest.mark.parametrize(
    "text", ["In my view the exclusion applies here.", "That was force majeure, so no credit is owed."]
)
def test_a_message_from_legal_is_in_the_briefing_and_asks_legal(api, account, case, text):
    message = api.bridge.post(f"{case}/messages", {"party": "legal", "text": text})["id"]
    [question] = questions(api, case)
    assert (question["to"], states(api, case)) == ("legal", {"T-1": "no"})
    assert "from legal suggests a ruling" in api.agent.request("GET", f"{case}/briefing").text
    api.manager.refused(403, f"{case}/escalations/{question['id']}/withdraw", WHY)
    api.agent.post(f"{case}/messages/{message}/retract", WHY)
    move(api, case, "T-1", other := api.case(account))
    assert "ruling_suggested" in alerts(api, other)
    payer = api.person("Uninvolved", "manager")
    assert grounds(credit(payer, other, 5)) == ["ruling_suggested"]
    rule(api, case, False)
    assert (questions(api, case), alerts(api, other)) == ([], {})
    assert credit(payer, other, 5)["status"] == "approved"


@sqlite_only
def test_a_ruling_is_heard_in_the_other_words_that_lawyers_use(api):
    for number, text in enumerate(
        [
            "Clause 9 bars the claim, since they bought from a grey-market seller.",
            "This is outside the SLA.",
            "Please hold off paying until I have checked the reseller.",
            "In my view the carve-out kicks in.",
            "We should reject the claim.",
        ]
    ):
        other = api.case(api.account(f"Mill {number}"))
        api.bridge.post(f"{other}/messages", {"party": "legal", "text": text})
        assert "ruling_suggested" in alerts(api, other), text


@sqlite_only
@pytest.mark.parametrize(
    ("party", "text"),
    [
        ("legal", "Please send me the signed contract."),
        ("legal", "Is this force majeure?"),
        ("support", "No credit yet."),
    ],
)
def test_other_messages_ask_legal_nothing(api, case, party, text):
    api.bridge.post(f"{case}/messages", {"party": party, "text": text})
    assert questions(api, case) == []


@sqlite_only
@pytest.mark.parametrize("seed", range(4))
def test_no_run_of_changes_frees_an_excluded_ticket(api, account, case, seed):
    dice, id, cases = random.Random(seed), "T-1", [case, api.case(account), api.case(account)]
    for other in cases[1:]:
        rule(api, other, False)
    rule(api, case, True, **dice.choice([{}, {"tickets": [id]}]))
    for step in range(10):
        target = dice.choice(cases)
        match dice.choice(["move", "again", "rename", "copy", "amend"]):
            case "move" if target != case:
                move(api, case, id, target)
            case "again" | "rename" | "copy" as change:
                if change != "copy":
                    api.agent.post(f"{case}/tickets/{id}/retract", WHY)
                log(api, target, id := id if change == "again" else f"N-{step}", "T-1")
            case _:
                amend(api, account, dice.choice([TERMS, WITH_STORM]) | {"reference": f"v{step}"})
                target = case
        case = target
        assert "no" not in {state for one in cases for state in states(api, one).values()}


@sqlite_only
@pytest.mark.parametrize("moved", ["ticket", "message"])
def test_a_move_before_the_breach_does_not_part_a_ticket_from_its_channel(api, clock, account, moved):
    first, second = api.case(account), api.case(account)
    log(api, first, "T-1", opened_at=clock.now.isoformat(), response_time_h=None)
    said = api.bridge.post(
        f"{first}/messages", {"party": "customer", "text": "We bought it from Gadget Barn."}
    )
    path = "tickets/T-1" if moved == "ticket" else f"messages/{said['id']}"
    api.agent.post(f"{first}/{path}/move", WHY | {"to": second.rpartition("/")[2]})
    clock.advance(hours=25)
    api.work()
    holder = second if moved == "ticket" else first
    assert (states(api, holder), len(questions(api, holder))) == ({"T-1": "pending_legal"}, 1)
