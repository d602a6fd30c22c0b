import pytest

from api.demo.media import alarm_sound, panel_photo
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

DRAFT = {"kind": "holding", "channel": "email", "to": "ann@example.com", "text": "We write on Friday.\nBye."}


@pytest.fixture
def case(api):
    path = api.case(api.account(purchase_channel="Direct"))
    api.ticket(path)
    return path


def escalated(api, case):
    proposal = {"basis": "sla_credit", "amount": "600", "unit": "USD", "reason": "Late."}
    return f"{case}/escalations/{api.agent.post(f'{case}/compensations', proposal)['escalation_id']}"


def drafted(api, case, **changes):
    return f"{case}/replies/{api.agent.post(f'{case}/replies', DRAFT | changes)['id']}"


@pytest.mark.parametrize(
    ("amount", "status", "cause"), [("1,2", 422, "Amount must be a number"), ("601", 409, "600 USD")]
)
def test_refused_form_keeps_what_was_typed_and_says_why(api, case, amount, status, cause):
    agent = Visitor(api, api.agent)
    form, before = agent.open(case).form("/compensations"), api.position
    page = agent.send(form, amount=amount, reason='\n"迟到" </textarea>')
    assert page.status == status
    assert cause in page.html.split('role="alert"')[1].split("</p>")[0]
    kept = page.form("/compensations")
    assert (kept.fields["amount"], kept.fields["reason"]) == (amount, '\r\n"迟到" </textarea>')
    assert api.agent.get(f"{case}/compensations")["items"] == []
    assert status == 409 or api.position == before
    assert agent.send(kept, amount="600").status == 200


def test_form_sent_twice_counts_once_and_is_recorded_as_the_console_s(api, case):
    agent = Visitor(api, api.agent)
    form = agent.open(case).form("/compensations")
    assert [agent.send(form, amount="50", reason="Late.").status for _ in range(2)] == [200, 200]
    assert "sent before" in agent.send(form, amount="60", reason="Late.").text
    events = api.agent.get(f"{case}/timeline")["items"]
    assert [e["actor"]["channel"] for e in events if e["type"] == "case.compensation_proposed"] == ["console"]


def test_checking_a_proposal_or_a_draft_records_nothing_and_needs_no_script(api, case):
    agent = Visitor(api, api.agent)
    before = api.position
    assert (
        "A manager would have to approve" in agent.do(case, "/compensations", reason="x", intent="try").text
    )
    checked = agent.do(f"{case}/replies/new", "/new", text="Dear [Name]", intent="check")
    assert "unfilled slot" in checked.text
    assert checked.form("/new").fields["text"] == "Dear [Name]"
    assert api.position == before


def test_reason_is_handed_back_when_someone_else_decided_first(api, case):
    escalation, manager = escalated(api, case), Visitor(api, api.manager)
    form = manager.open(escalation).form("/approve")
    api.person("Other", "manager").post(f"{escalation}/reject", {"reason": "No."})
    page = manager.send(form, reason="My long reasoning")
    assert (page.status, page.offers("/approve")) == (409, False)
    assert "My long reasoning" in page.text


def test_manager_approves_less_and_can_reverse_what_was_issued(api, case):
    manager = Visitor(api, api.manager)
    manager.do(escalated(api, case), "/approve", amount="450", reason="In part.")
    assert "SLA credit of 450 USD" in manager.open("").section("waiting")
    manager.do(case, "/issue")
    manager.do(case, "/reverse", reason="Wrong account.")
    [offer] = api.agent.get(f"{case}/compensations")["items"]
    assert (offer["amount"], offer["status"]) == ("450.00", "reversed")


def test_each_role_is_offered_only_what_it_may_do_and_refused_the_rest(api, case):
    escalation, visitors = (
        escalated(api, case),
        {r: Visitor(api, getattr(api, r)) for r in ("agent", "legal", "auditor")},
    )
    offered = {
        role: {form.action.rpartition("/")[2] for form in one.open(case).forms} - {"search", "sign-out"}
        for role, one in visitors.items()
    }
    assert (offered["legal"], offered["auditor"]) == ({"guidance", "pack"}, {"pack"})
    assert "compensations" in offered["agent"]
    assert "guidance" not in offered["agent"]
    agent = visitors["agent"]
    assert not agent.open(escalation).offers("/approve")
    borrowed = agent.open(case).form("/messages")
    borrowed.action = f"/console{escalation}/approve"
    assert agent.send(borrowed, reason="Mine.").status == 403
    agent.open(f"{case}/replay", 403)
    assert api.agent.get(escalation)["status"] == "open"


def test_approval_is_of_the_text_that_was_on_the_screen(api, case):
    reply, manager = drafted(api, case), Visitor(api, api.manager)
    form = manager.open(reply).form("/approve")
    assert manager.send(form).status == 422
    Visitor(api, api.agent).do(f"{reply}/edit", "/edit", text="Other words.")
    page = manager.send(form, admits_fault="false")
    assert (page.status, api.agent.get(reply)["status"]) == (409, "draft")
    assert "Other words." in page.section("letter")


def test_saving_an_untouched_reply_keeps_its_approval_and_a_stale_edit_is_refused(api, case):
    reply, agent = drafted(api, case), Visitor(api, api.agent)
    stale = agent.open(f"{reply}/edit").form("/edit")
    Visitor(api, api.manager).do(reply, "/approve", admits_fault="false")
    agent.do(f"{reply}/edit", "/edit")
    assert api.agent.get(reply)["status"] == "approved"
    page = agent.send(stale, text="Newer words.")
    assert page.status == 412
    assert agent.send(page.form("/edit")).status == 200
    assert api.agent.get(reply)["text"] == "Newer words."


def test_manager_waives_a_phrase_and_passes_a_letter_on(api, case):
    reply = drafted(api, case, kind="refusal", channel="letter", text="Unfortunately we cannot do that.")
    manager = Visitor(api, api.manager)
    manager.do(reply, "/approve", admits_fault="false", waive_banned_phrase="true", reason="It fits.")
    manager.do(reply, "/send")
    manager.do(reply, "/confirm-sent")
    assert api.agent.get(reply)["status"] == "sent"


def test_rejected_reply_goes_back_to_its_author_with_the_reason(api, case):
    agent = Visitor(api, api.agent)
    edit = agent.do(f"{case}/replies/new", "/from-template", to="ann@example.com")
    reply = edit.response.url.path.removesuffix("/edit")
    Visitor(api, api.manager).do(reply, "/reject", reason="Name the day.")
    assert "the rejected reply. Name the day." in agent.open("").section("waiting")
    assert "Name the day." in agent.open(reply).section("decision")
    agent.do(reply, "/withdraw")
    agent.do(f"{case}/replies/new", "/by-phone", to="Ann", text="We come on Friday.")
    assert [one["status"] for one in api.agent.get(f"{case}/replies")["items"]] == [
        "withdrawn",
        "given_by_phone",
    ]


def test_case_is_worked_from_its_page(api, case):
    agent = Visitor(api, api.agent)
    review = next(form for form in agent.open(case).forms if "/findings/" in form.action)
    assert "Dismissed" in agent.send(review, intent="dismiss", reason="Wrong time.").section("findings")
    assert "Call back" in agent.do(case, "/commitments", summary="Call back", due_at="2026-06-09").text
    assert "None is outstanding" in agent.do(case, "/keep").text
    assert "Owned by The agent" in agent.do(case, "/owner").text
    asked = agent.do(case, "/escalations", reason="May we?")
    assert agent.send(agent.open(case).form("/close")).status == 409
    agent.do(next(link for link in asked.links if "/escalations/" in link), "/withdraw")
    agent.do(case, "/compensations", basis="goodwill", amount="", remedy="replacement", reason="Worn.")
    assert "Declined" in agent.do(case, "/drop", intent="decline").section("compensation")
    assert "Outcome Upheld" in agent.do(case, "/close", outcome="upheld").section("about")
    assert agent.do(case, "/reopen").offers("/close")


def test_guidance_with_no_ruling_leaves_the_exclusion_pending(api):
    case = api.case(api.account(purchase_channel="A reseller"))
    api.ticket(case)
    Visitor(api, api.legal).do(case, "/guidance", summary="Still reading.")
    [guidance] = api.agent.get(f"{case}/legal-guidance")["items"]
    assert (guidance["exclusion"], guidance["fault_confirmed"]) == (None, None)
    assert api.agent.get(f"{case}/sla")["rows"][0]["exemption_applies"] == "pending_legal"


@pytest.mark.parametrize(
    ("name", "content", "shown_as"),
    [
        ("photo.html", panel_photo(), "image/png"),
        ("call.wav", alarm_sound(), "audio/wav"),
        ("photo.png", b"<html><script>alert(1)</script></html>", None),
        ("photo.svg", b'<svg xmlns="http://www.w3.org/2000/svg"><script>alert(1)</script></svg>', None),
    ],
    ids=["photo", "sound", "html", "svg"],
)
def test_upload_is_shown_only_if_its_content_is_a_photo_or_sound(api, case, name, content, shown_as):
    agent = Visitor(api, api.agent)
    page = agent.do(case, "/files", files={"file": (name, content, "image/png")})
    assert ("/media" in page.html) is bool(shown_as)
    link = next(link for link in page.links if "/files/" in link).removesuffix("/media")
    download, media = agent.http.get(link), agent.http.get(f"{link}/media")
    assert (download.content, download.headers["content-type"]) == (content, "application/octet-stream")
    assert download.headers["content-disposition"].startswith("attachment")
    assert len(api.auditor.get("/audit/log")["items"]) >= 1
    if shown_as:
        assert media.headers["content-type"] == shown_as
        assert media.headers["content-security-policy"].startswith("sandbox")
        assert agent.http.get(f"{link}/media", headers={"range": "bytes=2-5"}).content == content[2:6]
        assert "Read by eye" in agent.do(case, "/transcript", text="Read by eye").section("files")
    else:
        assert media.status_code == 415
        assert b"alert(1)" not in media.content


def test_inbox_message_is_dismissed_restored_and_filed(api, case):
    for id in ("1", "2"):
        ids = {"source": "whatsapp", "conversation_id": id, "message_id": id, "sender": id}
        api.bridge.post("/webhooks/bridge", ids | {"text": f"Hello {id}"})
    agent = Visitor(api, api.agent)
    first, second = (link for link in agent.open("/inbox").links if "/inbox/" in link)
    assert first not in agent.do(first, "/dismiss").links
    assert first in agent.do(first, "/restore").links
    mistyped = agent.send(agent.open(first).form("/link"), case="CL-99")
    assert (mistyped.status, mistyped.form("/link").fields["case"]) == (404, "CL-99")
    assert "Hello 1" in agent.do(first, "/link", case="CL-1").section("messages")
    assert "Hello 2" in agent.do(second, "/open", account="Moinho Velho").section("messages")
    assert api.agent.get("/inbox")["items"] == []


def test_stale_form_overwrites_neither_an_owner_nor_a_transcript(api, case):
    agent, other = Visitor(api, api.agent), Visitor(api, api.manager)
    page = agent.do(case, "/files", files={"file": ("panel.png", panel_photo(), "image/png")})
    other.do(case, "/owner")
    other.do(case, "/transcript", text="Their reading")
    refused = agent.send(page.form("/owner"))
    assert (refused.status, "Owned by The manager" in refused.text) == (412, True)
    refused = agent.send(page.form("/transcript"), text="My reading")
    assert (refused.status, refused.form("/transcript").fields["text"]) == (412, "My reading")
    assert "Their reading" in refused.section("files")
