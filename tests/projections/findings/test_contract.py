import pytest

from tests.projections.findings.given import alerts, csv_rows, findings, say, statuses
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


def test_case_with_nothing_wrong_has_no_finding_and_no_alert(api):
    case = api.case(api.account(purchase_channel="DIRECT"))
    api.ticket(case, hours=24, issue="PV-40 needs a new manual")
    say(api, case, "customer", "Thank you, the new manual arrived and all is well.")
    assert (findings(api, case), alerts(api, case)) == ({}, {})


def test_breaches_of_one_target_are_one_finding_whose_id_outlasts_more_of_them(api):
    case = api.case()
    api.ticket(case, "T-1", hours=30)
    first = findings(api, case)["sla_breach"]
    api.ticket(case, "T-2", hours=26)
    api.ticket(case, "T-3", hours=3)
    api.ticket(case, "T-4", hours=24.5)
    later = findings(api, case)["sla_breach"]

    assert later["finding_id"] == first["finding_id"]
    assert (first["severity"], later["severity"]) == ("high", "critical")
    assert "T-3" not in later["explanation"]
    assert "T-4, opened 2026-05-20 09:00 UTC: response took 24 h 30 min, against 24 h" in [
        citation["detail"] for citation in later["evidence"]
    ]


def test_unanswered_ticket_becomes_a_breach_as_the_clock_runs(api):
    case = api.case()
    api.ticket(case, hours=None)
    assert statuses(api, case, as_of="2026-05-21T09:00:00Z") == {}
    assert statuses(api, case, as_of="2026-05-21T09:01:00Z") == {"sla_breach": "open"}


def test_corrected_breach_stays_listed_as_resolved(api):
    case = api.case()
    before = api.ticket(case)["position"]
    api.agent.post(f"{case}/tickets/T-1", {"response_time_h": 3, "reason": "A typing slip."}, "PATCH")

    assert statuses(api, case) == {"sla_breach": "resolved"}
    assert statuses(api, case, known_at=before) == {"sla_breach": "open"}
    assert [row["finding_type"] for row in csv_rows(api, case)] == ["sla_breach"]


@pytest.mark.parametrize(("applies", "status"), [(False, "resolved"), (True, "confirmed")])
def test_legal_settles_the_channel_and_the_exclusion_either_way(api, applies, status):
    case = api.case(api.account(purchase_channel="Gadget Hut"))
    kinds = ["non_authorized_channel", "sla_exemption_clause"]
    assert statuses(api, case) == dict.fromkeys(kinds, "open")

    ruling = {"summary": "Reviewed.", "exclusion": "non_authorized_channel", "exclusion_applies": applies}
    api.legal.post(f"{case}/legal-guidance", ruling)
    assert statuses(api, case) == dict.fromkeys(kinds, status)


def test_channel_named_in_a_message_is_cited_with_its_words(api):
    case = api.case()
    said = say(api, case, "customer", "We bought the ovens from Gadget Hut.")
    cited = findings(api, case)["non_authorized_channel"]["evidence"][0]
    assert (cited["position"], cited["quote"]) == (said["position"], "We bought the ovens from Gadget Hut.")


def test_exclusion_raised_by_a_person_is_no_channel_finding(api):
    case = api.case()
    api.agent.post(f"{case}/exclusions", {"exclusion": "non_authorized_channel", "reason": "Second hand?"})
    assert statuses(api, case) == {"sla_exemption_clause": "open"}
