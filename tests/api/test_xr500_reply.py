from tests.support.shared import CASES, needs_shared

ADMISSION = {
    "kind": "general",
    "channel": "email",
    "to": "customer@example.com",
    "text": "The reboots are caused by a bug in our firmware. I will write again on Friday.",
}


@needs_shared
def test_admission_waits_for_legal_although_engineering_has_confirmed_the_bug(cli, api, monkeypatch):
    monkeypatch.setattr("adapters.media.extras.find_spec", lambda _: None)
    for day in ("day1", "day2"):
        cli("analyze", CASES / "xr500" / day, "--case", "xr500")
    draft = api.agent.post("/cases/xr500/replies", ADMISSION)
    reply, approval = f"/cases/xr500/replies/{draft['id']}", {"digest": draft["digest"], "admits_fault": True}
    assert [problem["code"] for problem in draft["problems"]] == ["product_fault_admission"]
    for admits_fault in (True, False):
        api.manager.refused(409, f"{reply}/approve", approval | {"admits_fault": admits_fault})

    api.legal.post("/cases/xr500/legal-guidance", {"summary": "We may say so.", "fault_confirmed": True})
    api.manager.post(f"{reply}/approve", approval)
    assert api.manager.post(f"{reply}/send", {})["status"] == "queued"
