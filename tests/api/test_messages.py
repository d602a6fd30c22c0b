THREAT = {"party": "customer", "text": "Fix it this week, or we will switch to another supplier."}


def test_message_is_read_for_signals_and_again_when_corrected(api):
    case = api.case()
    message = f"{case}/messages/{api.bridge.post(f'{case}/messages', THREAT)['id']}"
    assert [signal["kind"] for signal in api.agent.get(message)["signals"]] == ["churn_threat"]
    api.agent.post(message, {"text": "Please fix it this week.", "reason": "Pasted the wrong chat."}, "PATCH")
    assert api.agent.get(message)["signals"] == []


def test_same_words_are_one_message_unless_said_again_later(api):
    path = f"{api.case()}/messages"
    ids = [api.agent.post(path, body)["id"] for body in (THREAT, THREAT, THREAT | {"text": "Hello?"}, THREAT)]
    assert ids[0] == ids[1] != ids[3]
    assert len(api.agent.get(path)["items"]) == 3


def test_two_customers_same_words_are_two_messages(api):
    dated = THREAT | {"occurred_at": "2026-05-20T09:00:00Z"}
    cases = [api.case(api.account(name)) for name in ("Harbour Bakeries", "Quayside Mills")]
    assert [api.agent.post(f"{case}/messages", dated)["outcome"] for case in cases] == ["created", "created"]


def test_source_id_makes_one_message_of_two_deliveries(api):
    path = f"{api.case()}/messages"
    first = api.bridge.post(path, THREAT | {"source_id": "m-1"})
    assert api.bridge.post(path, THREAT | {"source_id": "m-1", "author": "Ines"})["id"] == first["id"]


def test_threat_to_post_flags_a_risk_that_can_be_cleared(api):
    case = api.case()
    api.agent.post(f"{case}/messages", {"party": "customer", "text": "I will post all of this on Reddit."})
    [risk] = api.agent.get(f"{case}/social-media-risks")["items"]
    api.agent.post(f"{case}/social-media-risks/{risk['id']}/clear", {"reason": "They thought better of it."})
    assert api.agent.get(f"{case}/social-media-risks/{risk['id']}")["cleared"] is True


def test_message_of_another_case_is_not_reached_through_this_one(api):
    account = api.account()
    first, second = api.case(account), api.case(account)
    message_id = api.agent.post(f"{first}/messages", THREAT)["id"]
    api.agent.refused(404, f"{second}/messages/{message_id}/retract", {"reason": "No."})
