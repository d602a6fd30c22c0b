def types(api, case):
    return [item["type"] for item in api.agent.get(f"{case}/timeline")["items"]]


def test_late_response_earns_the_contracts_credit(api):
    case = api.case()
    api.ticket(case, "T-1", hours=30)
    api.ticket(case, "T-2", hours=24)
    [row] = api.agent.get(f"{case}/sla")["rows"]
    assert (row["breach_type"], row["breach_count"], row["compensation_amount"]) == (
        "response_time_p2",
        1,
        "600.00",
    )


def test_ticket_is_known_by_its_normalised_id(api):
    case = api.case()
    assert api.ticket(case, "TK-7", status="open")["outcome"] == "created"
    assert api.ticket(case, "tk 7", status="Open")["outcome"] == "unchanged"
    assert api.ticket(case, "#TK7", status="closed")["outcome"] == "updated"
    assert [ticket["ticket_id"] for ticket in api.agent.get(f"{case}/tickets")["items"]] == ["TK-7"]
    assert types(api, case)[-2:] == ["case.ticket_logged", "case.ticket_revised"]


def test_ticket_on_another_case_of_the_account_stays_there(api):
    account = api.account()
    first, second = api.case(account), api.case(account)
    api.ticket(first)
    receipt = api.ticket(second)
    assert f"/cases/{receipt['case_id']}" == first
    assert "stays there" in receipt["warnings"][0]
    assert api.agent.get(f"{second}/sla")["rows"] == []


def test_two_accounts_may_use_one_ticket_id(api):
    cases = [api.case(api.account(name)) for name in ("Harbour Bakeries", "Quayside Mills")]
    assert [api.ticket(case)["outcome"] for case in cases] == ["created", "created"]


def test_synced_ticket_gets_a_case_and_gives_it_up_to_a_complaint(api):
    account = api.account()
    batch = {"items": [{"ticket_id": "T-1", "opened_at": "2026-05-20T09:00:00Z", "issue": "No heat"}]}
    [synced] = api.bridge.post(f"/accounts/{account}/tickets", batch, "PUT")["items"]
    assert api.bridge.post(f"/accounts/{account}/tickets", batch, "PUT")["unchanged"] == 1

    case = api.case(account)
    api.ticket(case, "T-1")
    assert api.agent.get(f"{case}/tickets/T-1")["issue"] == "No heat"
    assert api.agent.get(f"/cases/{synced['case_id']}")["status"] == "closed"


def test_batch_with_a_bad_ticket_records_none(api):
    account = api.account()
    good = {"ticket_id": "1", "opened_at": "2026-05-20"}
    bad = {"ticket_id": "2", "opened_at": "2026-05-20", "responded_at": "2026-05-19"}
    before = api.position
    problem = api.agent.refused(422, f"/accounts/{account}/tickets", {"items": [good, bad]}, "PUT")
    assert problem["errors"][0]["field"] == "items.1.responded_at"
    assert api.position == before


def test_time_without_a_zone_is_read_in_the_contracts_else_utc_with_a_warning(api):
    in_madrid = api.case(api.account(terms={"timezone": "Europe/Madrid"}))
    no_terms = api.case(api.account("Quayside Mills", terms=None))
    assert api.ticket(in_madrid, opened_at="2026-05-20T09:00")["warnings"] == []
    assert "UTC" in api.ticket(no_terms, opened_at="2026-05-20T09:00")["warnings"][0]
    assert api.agent.get(f"{in_madrid}/tickets/T-1")["opened_at"] == "2026-05-20T09:00:00+02:00"


def test_correction_takes_a_breach_back_and_the_past_keeps_it(api):
    case = api.case()
    logged = api.ticket(case, "EU/9")
    api.agent.post(f"{case}/tickets/EU/9", {"response_time_h": 3, "reason": "A typing slip."}, "PATCH")
    assert api.agent.get(f"{case}/sla")["rows"] == []
    assert len(api.agent.get(f"{case}/sla", known_at=logged["position"])["rows"]) == 1


def test_retracted_ticket_can_be_logged_on_another_case(api):
    account = api.account()
    first, second = api.case(account), api.case(account)
    api.ticket(first)
    api.agent.post(f"{first}/tickets/T-1/retract", {"reason": "Wrong case."})
    assert api.ticket(second)["outcome"] == "created"
    assert api.agent.get(f"{first}/tickets")["items"] == []


def test_null_lists_mean_none(api):
    case = api.case()
    api.ticket(case, pauses=None, reopenings=None, priority_changes=None)
    assert api.agent.get(f"{case}/tickets")["items"][0]["pauses"] == []
