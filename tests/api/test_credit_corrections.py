"""A period's downtime earns one credit, whatever is corrected, renamed or merged after it was paid."""

import random

import pytest

from tests.api.test_credit_runs import WHY, figures, pay, run, statuses
from tests.support.fixtures import sqlite_only
from tests.support.uptime import UPTIME_TERMS

APRIL, MAY = "2026-04", "2026-05"
NO_FEE = {name: term for name, term in UPTIME_TERMS.items() if name != "annual_value"}
QUARTERLY = {
    "uptime": {"percent": "99.95", "period": "quarter"},
    "credits": [{"metric": "uptime", "tiers": [{"below": "99.95", "percent": "10"}]}],
}
CAPPED = {"caps": [{"period": "year", "amount": {"amount": "100", "unit": "USD"}}]}


def terms(*changes, **fees):
    fees = {name: {"amount": fee, "unit": "USD"} for name, fee in (fees or {"db": 1000}).items()}
    found = NO_FEE | {"resources": [{"name": name, "monthly_fee": fee} for name, fee in fees.items()]}
    return found | {name: term for change in changes for name, term in change.items()}


def down(api, id, day, minutes=120, **facts):
    times = {"started_at": f"2026-{day}T08:00:00Z"}
    times["ended_at"] = f"2026-{day}T{8 + minutes // 60:02}:{minutes % 60:02}:00Z"
    api.bridge.post("/outages", {"outage_id": id} | times | facts)


def change(api, account, step, new_terms, **more):
    version = api.manager.get(f"/accounts/{account}/contracts")["items"][-1]["id"]
    api.manager.post(f"/accounts/{account}/contracts/{version}/{step}", WHY | {"terms": new_terms} | more)


def month(api, name, *names):
    (account,) = run(api, name).values()
    return figures(account, *names)


def doubts(api, name):
    (account,) = run(api, name).values()
    return {point["code"] for point in account["open_points"]}


def issued(api, *months):
    return sum(month(api, each, "issued")[0] for each in months)


def pay_month(api, name):
    return pay(api, f"/credit-runs/{name}")


@pytest.mark.parametrize("correction", ["new id", "split", "maintenance"])
def test_quarter_is_not_paid_again_in_another_month(api, correction):
    account = api.account("Quarterly", terms(QUARTERLY))
    down(api, "A", "04-05")
    pay_month(api, APRIL)
    down(api, "B", "05-05")
    if correction == "new id":
        api.manager.post("/outages/A/retract", WHY)
        down(api, "A2", "04-05")
    elif correction == "split":
        change(api, account, "corrections", terms(QUARTERLY, east=500, west=500))
    else:
        api.manager.post("/outages/A", WHY | {"excluded": True}, method="PATCH")

    assert (pay_month(api, MAY), pay_month(api, APRIL), issued(api, APRIL, MAY)) == ([], [], 300)
    owed, covered = month(api, MAY, "owed", "covered")
    assert owed == covered > 0
    statement = api.agent.request("GET", f"/credit-runs/{MAY}/statements/{account}").text
    assert "Already credited in another month of the same period" in statement


@sqlite_only
def test_case_cannot_pay_what_the_period_has_had_until_that_is_reversed(api):
    account = api.account("Quarterly", terms(QUARTERLY))
    down(api, "A", "04-05")
    pay_month(api, APRIL)
    api.manager.post("/outages/A/retract", WHY)
    down(api, "B", "05-05")
    case = api.case(account)
    api.agent.post(f"{case}/outages", {"outage_id": "B"})
    credit = WHY | {"basis": "sla_credit", "amount": 300, "unit": "USD"}
    assert api.agent.refused(409, f"{case}/compensations", credit)["code"] == "nothing_owed"

    (paid,) = run(api)["Quarterly"]["credits"]
    api.manager.post(f"/cases/{paid['case_id']}/compensations/{paid['id']}/reverse", WHY)
    assert (pay_month(api, MAY), issued(api, APRIL, MAY)) == (["issued"], 300)


@sqlite_only
@pytest.mark.parametrize("seed", range(4))
def test_no_order_of_corrections_pays_a_quarter_twice(api, seed):
    chance, ids = random.Random(seed), []
    account = api.account("Quarterly", terms(QUARTERLY))
    for step in range(6):
        if ids and chance.random() < 0.6:
            api.manager.post(f"/outages/{ids.pop(chance.randrange(len(ids)))}/retract", WHY)
        if chance.random() < 0.4:
            change(api, account, "corrections", terms(QUARTERLY, **{f"a{step}": 400, f"b{step}": 600}))
        name = chance.choice([APRIL, MAY])
        ids.append(f"INC-{step}")
        down(api, ids[-1], f"{name[5:]}-{step + 1:02}", chance.randrange(90, 300))
        pay_month(api, name)
        assert issued(api, APRIL, MAY) <= 300.02  # Each month's row is rounded.
    pay_month(api, APRIL), pay_month(api, MAY)
    assert issued(api, APRIL, MAY) == pytest.approx(300, abs=0.02)


@sqlite_only
def test_paid_outage_uses_up_the_cap_under_any_name(api):
    account = api.account("Capped", terms(CAPPED))
    down(api, "A", "04-05", component="db")
    pay_month(api, APRIL)
    api.manager.post("/outages/A/retract", WHY)
    down(api, "A2", "04-05")
    down(api, "B", "03-05")
    assert (month(api, "2026-03", "owed"), month(api, APRIL, "owed", "difference")) == ((0,), (100, 0))

    api.manager.post("/outages/A2/retract", WHY)
    change(api, account, "corrections", terms(CAPPED, store=1000))
    down(api, "C", "05-05")
    assert (pay_month(api, MAY), pay_month(api, "2026-03")) == ([], [])


@sqlite_only
@pytest.mark.parametrize(
    "amended", [terms(store=1000), terms(east=500, west=500), terms({"billing_day": 15})], ids=range(3)
)
def test_amendment_in_mid_month_does_not_charge_its_fee_twice(api, amended):
    account = api.account("Amended", terms())
    down(api, "A", "04-05")
    down(api, "B", "04-25")
    change(api, account, "amendments", amended, effective_from="2026-04-15")
    assert (month(api, APRIL, "owed"), doubts(api, APRIL)) == ((100,), {"period_split"})


@sqlite_only
def test_resource_that_is_added_in_mid_month_earns_its_own_credit(api):
    account = api.account("Amended", terms())
    down(api, "A", "04-05", component="db")
    down(api, "B", "04-25", component="mail")
    change(api, account, "amendments", terms(db=1000, mail=500), effective_from="2026-04-15")
    assert (month(api, APRIL, "owed"), doubts(api, APRIL)) == ((150,), set())


@sqlite_only
@pytest.mark.parametrize(
    ("facts", "code"), [({"in_doubt": True}, "outage_in_doubt"), ({"component": "old"}, "unknown_component")]
)
def test_doubt_reaches_every_month_of_its_period_and_no_other(api, facts, code):
    account = api.account("Quarterly", terms(QUARTERLY))
    down(api, "A", "04-05", 60, **facts)
    down(api, "B", "05-05", 30)
    case = api.case(account)
    api.agent.post(f"{case}/outages", {"outage_id": "B"})
    assert (doubts(api, MAY), doubts(api, "2026-03")) == ({code}, set())
    assert [point["code"] for point in api.agent.get(f"{case}/sla")["open_points"]] == [code]
    assert "approved" not in statuses(api.agent.post(f"/credit-runs/{MAY}/propose"))


@sqlite_only
def test_outage_of_no_length_is_in_doubt(api):
    api.account("Small", UPTIME_TERMS)
    down(api, "A", "04-05", 0)
    assert doubts(api, APRIL) == {"outage_in_doubt"}


@sqlite_only
@pytest.mark.parametrize(
    ("worked_on", "failed", "owed"),
    [
        (["reports"], ["api"], 100),
        (["reports"], ["reports", "api"], 100),
        (["reports", "api"], ["API"], 0),
        ([], ["api"], 0),
        (["reports"], [], 0),
    ],
)
def test_maintenance_excuses_only_its_own_components(api, worked_on, failed, owed):
    api.account("Small", UPTIME_TERMS)
    down(api, "MW", "04-05", 300, excluded=True, component=worked_on)
    down(api, "A", "04-05", component=failed)
    assert month(api, APRIL, "owed") == (owed,)


@sqlite_only
def test_merged_accounts_invoices_wait_for_the_whole_fee(api):
    def invoice(account, amount):
        api.manager.post(
            f"/accounts/{account}/invoices", {"day": "2026-04-01", "amount": amount, "unit": "USD"}
        )

    kept, other = (api.account(name, NO_FEE | {"invoiced_in": "USD"}) for name in ("Kale", "Larch"))
    invoice(kept, 1000), invoice(other, 3000)
    down(api, "A", "04-05")
    api.manager.post(f"/accounts/{other}/merge", WHY | {"into": kept})
    assert doubts(api, APRIL) == {"invoice_missing"}
    invoice(kept, 4000)
    assert (month(api, APRIL, "owed"), doubts(api, APRIL)) == ((400,), set())


@sqlite_only
def test_billing_sees_a_credit_in_one_month_only(api):
    api.account("Quarterly", terms(QUARTERLY))
    down(api, "A", "04-05")
    pay_month(api, APRIL)
    moved = {"started_at": "2026-05-05T08:00:00Z", "ended_at": "2026-05-05T10:00:00Z"}
    api.manager.post("/outages/A", WHY | moved, method="PATCH")
    billed = [len(api.bridge.get(f"/credit-runs/{name}/billing")["items"]) for name in (APRIL, MAY)]
    assert (billed, pay_month(api, MAY)) == ([1, 0], [])


def ticket_terms(credit, **more):
    targets = [{"metric": "response", "within": "1h"}]
    fee = {"monthly_fee": {"amount": "1000", "unit": "USD"}}
    year = {"starts": "2026-01-01", "ends": "2026-12-31"}
    return year | fee | {"targets": targets, "credits": [{"metric": "response"} | credit]} | more


BY_QUARTER = {"tiers_by": "breaches", "period": "quarter", "tiers": [{"at_least": 1, "percent": 10}]}
EACH = {"amount_per_breach": {"amount": "100", "unit": "USD"}}


def late(api, account, id, day, **facts):
    case, times = api.case(account), {"opened_at": f"2026-{day}T09:00Z", "responded_at": f"2026-{day}T13:00Z"}
    api.bridge.post(f"{case}/tickets", {"ticket_id": id, "priority": "P1"} | times | facts)
    return case


@pytest.mark.parametrize("correction", ["retracted", "new id", "on time"])
def test_quarters_tier_for_tickets_is_paid_once(api, correction):
    account = api.account("Tiered", ticket_terms(BY_QUARTER))
    first = late(api, account, "T-1", "04-06")
    pay_month(api, APRIL)
    if correction == "on time":
        api.manager.post(f"{first}/tickets/T-1", WHY | {"responded_at": "2026-04-06T09:10Z"}, method="PATCH")
    else:
        api.manager.post(f"{first}/tickets/T-1/retract", WHY)
    if correction == "new id":
        late(api, account, "T-9", "04-06")
    second = late(api, account, "T-2", "05-05")

    assert (pay_month(api, MAY), pay_month(api, APRIL), issued(api, APRIL, MAY)) == ([], [], 300)
    assert month(api, APRIL, "difference") == month(api, MAY, "difference") == (0,)
    refusal = api.agent.refused(
        409, f"{second}/compensations", WHY | {"basis": "sla_credit", "amount": 50, "unit": "USD"}
    )
    assert refusal["code"] == "nothing_owed"


@sqlite_only
@pytest.mark.parametrize(("cap", "total"), [({}, 200), (CAPPED, 100)])
def test_renamed_ticket_keeps_its_payment_and_holds_up_no_other(api, cap, total):
    account = api.account("Each", ticket_terms(EACH, **cap))
    first = late(api, account, "T-1", "04-20")
    pay_month(api, APRIL)
    api.manager.post(f"{first}/tickets/T-1/retract", WHY)
    late(api, account, "T-9", "04-20")
    late(api, account, "T-2", "04-06")
    pay_month(api, APRIL)
    assert issued(api, APRIL) == total


@sqlite_only
def test_overpayment_is_set_against_one_breach_only(api):
    both = ticket_terms(EACH, uptime=QUARTERLY["uptime"])
    both["credits"] += [
        {"metric": "uptime", "tiers": [{"below": "99.95", "amount": EACH["amount_per_breach"]}]}
    ]
    account = api.account("Both", both)
    down(api, "A", "04-05")
    pay_month(api, APRIL)
    api.manager.post("/outages/A/retract", WHY)
    late(api, account, "T-1", "04-06")
    down(api, "B", "05-05")
    pay_month(api, APRIL), pay_month(api, MAY)
    assert issued(api, APRIL, MAY) == 200


@sqlite_only
def test_unknown_clock_reaches_every_month_and_case_of_its_tier(api):
    account = api.account("Tiered", ticket_terms(BY_QUARTER))
    late(api, account, "T-1", "04-06", responded_at=None, response_unknown=True)
    case = late(api, account, "T-2", "05-05")
    assert (doubts(api, MAY), doubts(api, "2026-03")) == ({"unknown_clock"}, set())
    assert [point["code"] for point in api.agent.get(f"{case}/sla")["open_points"]] == ["unknown_clock"]


@sqlite_only
@pytest.mark.parametrize(("credit", "cap"), [(BY_QUARTER, {}), (EACH, CAPPED)], ids=["tier", "cap"])
def test_credit_that_rests_on_a_ticket_before_legal_is_incomplete(api, credit, cap):
    account = api.account("Waiting", ticket_terms(credit, exclusions=[{"id": "storm"}], **cap))
    api.manager.post(f"{late(api, account, 'T-1', '04-06')}/exclusions", WHY | {"exclusion": "storm"})
    late(api, account, "T-2", "05-05")
    assert doubts(api, MAY) == {"depends_on_ruling"}


@sqlite_only
def test_ruling_on_a_paid_outage_takes_nothing_from_a_later_one(api):
    api.account("Ruled", terms(CAPPED, {"exclusions": [{"id": "storm"}]}))
    down(api, "A", "04-05")
    pay_month(api, APRIL)
    (paid,) = run(api)["Ruled"]["credits"]
    ruling = {"summary": "A storm.", "exclusion": "storm", "exclusion_applies": True}
    api.legal.post(f"/cases/{paid['case_id']}/legal-guidance", ruling)
    down(api, "B", "04-20")
    assert (pay_month(api, APRIL), month(api, APRIL, "owed", "difference")) == ([], (100, 0))


@sqlite_only
def test_reversed_credit_is_not_asked_for_again_when_its_share_changes(api):
    api.account("Small", UPTIME_TERMS)
    down(api, "A", "04-05")
    pay_month(api, APRIL)
    (paid,) = run(api)["Small"]["credits"]
    api.manager.post(f"/cases/{paid['case_id']}/compensations/{paid['id']}/reverse", WHY)
    down(api, "B", "04-20", 5)
    assert pay_month(api, APRIL) == []


@sqlite_only
def test_outage_on_a_case_with_no_end_is_in_doubt(api):
    case = api.case(api.account("Small", UPTIME_TERMS))
    api.bridge.post(f"{case}/outages", {"outage_id": "A", "started_at": "2026-04-30T20:00Z"})
    assert doubts(api, APRIL) == {"outage_in_doubt"}


@sqlite_only
@pytest.mark.parametrize("day", ["2026-02-02", "2025-11-02"])
def test_maintenance_with_no_end_does_not_hide_later_outages_unseen(api, day):
    api.account("Small", UPTIME_TERMS)
    api.bridge.post("/outages", {"outage_id": "M", "started_at": f"{day}T01:00Z", "excluded": True})
    down(api, "A", "04-05")
    assert doubts(api, APRIL) == {"outage_in_doubt"}
    api.manager.post("/outages/M", WHY | {"ended_at": f"{day}T02:00Z"}, method="PATCH")
    assert (doubts(api, APRIL), month(api, APRIL, "owed")) == (set(), (100,))


@sqlite_only
def test_raised_minimum_is_paid_once_for_a_billing_cycle(api):
    minimum = {"minimum_credit": {"amount": "250", "unit": "USD"}, "under_minimum": "raised"}
    account = api.account("Cycle", ticket_terms(EACH, billing_day=15, **minimum))
    first = late(api, account, "T-1", "04-20")
    pay_month(api, APRIL)
    api.manager.post(f"{first}/tickets/T-1/retract", WHY)
    late(api, account, "T-9", "04-20")
    late(api, account, "T-2", "05-05")
    assert (pay_month(api, MAY), issued(api, APRIL, MAY)) == ([], 250)


@sqlite_only
def test_paid_outage_that_shifts_across_a_months_end_asks_for_nothing(api):
    api.account("Hourly", terms({"credits": [{"metric": "uptime", "fraction_per_hour": "1/20"}]}))
    api.bridge.post(
        "/outages", {"outage_id": "A", "started_at": "2026-04-30T22:00Z", "ended_at": "2026-05-01T03:00Z"}
    )
    pay_month(api, APRIL), pay_month(api, MAY)
    earlier = {"started_at": "2026-04-30T20:00Z", "ended_at": "2026-05-01T01:00Z"}
    api.manager.post("/outages/A", WHY | earlier, method="PATCH")
    assert month(api, APRIL, "owed", "covered", "to_propose", "difference") == (200, 100, 0, 0)
