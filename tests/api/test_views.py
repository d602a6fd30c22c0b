"""The SLA analysis and the timeline, now and as they were."""

import csv
import io
import json

from tests.support.clients import TERMS


def exemptions(api, case, **view):
    rows = api.auditor.get(f"{case}/sla", **view)["rows"]
    return [(row["exemption_applies"], float(row["compensation_amount"])) for row in rows]


def test_only_legal_decides_an_exclusion_and_the_past_stays_as_it_was(api):
    case = api.case(api.account(purchase_channel="Brightline Wholesale (since 2024)"))
    pending = api.ticket(case)["position"]
    ruling = {"summary": "It stands.", "exclusion": "Non-authorized channel", "exclusion_applies": True}
    api.manager.refused(403, f"{case}/legal-guidance", ruling)
    api.agent.post(f"{case}/messages", {"party": "legal", "text": "The exclusion does not apply."})
    assert exemptions(api, case) == [("pending_legal", 600)]

    excluded = api.legal.post(f"{case}/legal-guidance", ruling)["position"]
    api.legal.post(f"{case}/legal-guidance", {"summary": "On reflection, no.", "exclusion_applies": False})
    assert exemptions(api, case) == [("no", 600)]
    assert exemptions(api, case, known_at=excluded) == [("yes", 0)]
    assert exemptions(api, case, known_at=pending) == [("pending_legal", 600)]


def test_ruling_on_an_exclusion_that_the_contract_lacks_is_refused(api):
    ruling = {"summary": "No.", "exclusion": "acts_of_god", "exclusion_applies": False}
    assert (
        "non_authorized_channel" in api.legal.refused(422, f"{api.case()}/legal-guidance", ruling)["detail"]
    )


def test_known_at_rounds_down_to_a_whole_command(api):
    account = api.account()
    case = api.case(account, key="harbour")
    tickets = [{"ticket_id": n, "opened_at": "2026-05-20", "case": "harbour"} for n in "123"]
    last = api.bridge.post(f"/accounts/{account}/tickets", {"items": tickets}, "PUT")["position"]
    counts = [
        len(api.agent.get(f"{case}/tickets", known_at=position)["items"]) for position in (last - 1, last)
    ]
    assert counts == [0, 3]
    api.agent.refused(404, f"{case}?known_at=1", method="GET")
    api.agent.refused(422, f"{case}?known_at={last + 100}", method="GET")


def test_known_at_alone_reads_the_clocks_at_that_time(api, clock):
    case = api.case()
    logged = api.ticket(case, hours=None, opened_at=clock().isoformat())
    then = clock().isoformat()
    clock.advance(days=2)
    assert exemptions(api, case) == [("no", 600)]
    assert exemptions(api, case, known_at=logged["position"]) == exemptions(api, case, known_at=then) == []
    assert exemptions(api, case, known_at=then, as_of="2026-06-05T00:00:00 08:00") == [("no", 600)]


def test_sla_csv_keeps_a_formula_as_text(api):
    target = TERMS["targets"][0] | {"clause": "=1+1"}
    case = api.case(api.account(terms=TERMS | {"targets": [target], "credits": []}))
    api.ticket(case)
    content = api.agent.request("GET", f"{case}/sla?format=csv").content
    [row] = csv.DictReader(io.StringIO(content.decode().removeprefix("\ufeff")))
    assert content.startswith(b"\xef\xbb\xbfsla_clause,breach_type,breach_count,compensation_amount,")
    assert (row["sla_clause"], row["breach_count"]) == ("'=1+1", "1")


def test_timeline_says_who_recorded_what_and_pages_in_order(api):
    case = api.case()
    api.ticket(case, issue="No heat")
    api.case(api.account("Quayside Mills"))
    items = api.auditor.get(f"{case}/timeline")["items"]
    assert [item["type"] for item in items] == [
        "account.opened",
        "account.contract_recorded",
        "case.opened",
        "case.ticket_logged",
    ]
    assert items[-1]["actor"] == {
        "principal_id": api.bridge.id,
        "name": "The bridge",
        "role": "bridge",
        "channel": "rest",
    }
    assert (items[-1]["occurred_at"], items[-1]["data"]["issue"]) == ("2026-05-20T09:00:00Z", "No heat")
    first = api.auditor.get(f"{case}/timeline", limit=3)
    assert first["items"] + api.auditor.get(f"{case}/timeline", cursor=first["next"])["items"] == items


def test_event_feed_is_gapless_and_withholds_personal_text(api):
    api.ticket(api.case(), "T-9", issue="No heat")
    items = api.auditor.get("/events")["items"]
    assert [item["position"] for item in items] == list(range(1, api.position + 1))
    assert not [word for word in ("Harbour", "No heat", "The agent", "hmac") if word in json.dumps(items)]
    [logged] = api.auditor.get("/events", type="case.ticket_logged")["items"]
    assert (logged["data"]["ticket_id"], logged["data"]["issue"], len(logged["hash"])) == ("T-9", None, 64)
    assert api.auditor.get("/events", after=api.position)["items"] == []
