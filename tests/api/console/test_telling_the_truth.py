"""Where a page could mislead, in real Chromium. The tests share one server and one tab."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Thread
from types import SimpleNamespace

import pytest
import uvicorn
from playwright.sync_api import expect

from adapters.ledger.tables import events
from api.app import create_app
from api.server import address_of, listen
from application.audit.ports import Notary
from tests.api.console.test_in_a_browser import browser, press  # noqa: F401
from tests.support.channels import Channels
from tests.support.compensation import approve, credit, issue, pay
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only
from tests.support.imports import upload
from tests.support.personal_data import complaint
from tests.support.replies import CUSTOMER, draft, path, queued
from tests.support.smtp_server import SmtpServer
from tests.support.tampering import edit_record, position_of, rehash, unguarded

pytestmark = sqlite_only


@pytest.fixture(scope="module")
def site(browser):  # noqa: F811
    app = create_app(None)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=1))
    with listen("127.0.0.1", 0) as listener, browser.new_context() as context:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        yield SimpleNamespace(app=app, address=address_of(listener), page=context.new_page())
        server.should_exit = True
        thread.join()


@pytest.fixture
def visit(api, site):
    site.app.state.ledger = api.ledger

    def open_as(person, where):
        secret = Visitor(api, person).http.cookies["caseledger_session"]
        site.page.context.clear_cookies()
        site.page.context.add_cookies([{"name": "caseledger_session", "value": secret, "url": site.address}])
        site.page.goto(f"{site.address}/console{where}")
        return site.page

    return open_as


@pytest.fixture
def case(api):
    found = api.case(api.account(purchase_channel="Direct"))
    api.ticket(found)
    return found


def shows(page, where, *phrases):
    for phrase in phrases:
        expect(page.locator(where).first).to_contain_text(phrase, use_inner_text=True)


def unfold(page, words):
    summary = page.locator("summary", has_text=words).first
    summary.click()
    return summary.locator("..")


def granted(api, case, amount):
    offer = credit(api.agent, case, amount)
    if offer["status"] == "escalated":
        approve(api.manager, case, offer)
    return offer


def rule(api, case, applies):
    ruling = {"summary": "As the invoice shows.", "exclusion": "non_authorized_channel"}
    api.legal.post(f"{case}/legal-guidance", ruling | {"exclusion_applies": applies})


def test_declined_credit_was_offered_and_declined(api, case, visit):
    granted(api, case, 600)
    page = visit(api.agent, case)
    press(unfold(page, "End the offer"), "Customer declined")
    shows(page, "#credit", "It was offered and declined.")
    shows(page, ".stats", "Offered and declined")
    expect(page.locator("main")).not_to_contain_text("not yet offered")


def test_owed_and_issued_stand_apart_after_a_part_payment_and_a_reversed_ruling(api, visit):
    case = api.case(api.account(purchase_channel="A reseller"))
    api.ticket(case)
    rule(api, case, False)
    issue(api.agent, case, granted(api, case, 240))
    page = visit(api.agent, case)
    shows(page, ".stats", "SLA credit owed 600 USD 360 USD owed and not yet offered Issued 240 USD")
    rule(api, case, True)
    page.reload()
    shows(page, ".stats", "SLA credit owed 0 USD Nothing is owed Issued 240 USD 240 USD is not owed")
    shows(page, "#credit", "No credit is owed", "We have issued 240 USD")


def test_closing_warns_of_a_promise_that_is_outstanding(api, case, visit):
    api.agent.post(f"{case}/commitments", {"summary": "Call Ann back", "due_at": "2026-06-09"})
    page = visit(api.agent, case)
    press(unfold(page, "Close the case"), "Close the case")
    shows(page, ".toast", "still outstanding")
    shows(page, "#outstanding", "Call Ann back")


class TestWithAMailServer:
    @pytest.fixture
    def smtp(self):
        # Playwright's event loop runs in this thread, and the server starts one of its own.
        with ThreadPoolExecutor(1) as pool, pool.submit(SmtpServer).result() as server:
            yield server

    @pytest.fixture
    def more_settings(self, smtp):
        return smtp.settings

    def test_reply_in_doubt_is_confirmed_resent_or_withdrawn(self, api, case, visit, smtp):
        reply = queued(api, case)
        smtp.drop_next()
        api.work()
        page = visit(api.manager, case)
        press(unfold(page, "Close the case"), "Close the case")
        shows(page, "[role=alert]", "may have reached the customer")
        page = visit(api.manager, path(reply))
        shows(page, "#decision", "did not answer", "It has reached the customer", "Resend")
        press(unfold(page, "Withdraw"), "Withdraw")
        shows(page, "#decision", "It was withdrawn, but may have reached the customer")
        api.agent.post(f"{case}/close", {})

    def test_refused_mail_says_why_in_words(self, api, case, visit, smtp):
        smtp.refusals[CUSTOMER] = "550 No such user"
        reply = queued(api, case)
        api.work()
        shows(visit(api.agent, path(reply)), "#decision", "the mail server refused the address")
        assert "refused the address" in api.agent.get(path(reply))["obstacle"]


def test_reply_with_no_channel_or_a_lapsed_approval_says_why_it_cannot_go(api, case, visit):
    shows(visit(api.agent, path(queued(api, case))), "#decision", "Sending by email is not set up")
    api.legal.post(f"{case}/legal-guidance", {"summary": "Ours.", "fault_confirmed": True})
    reply = draft(api.agent, case)
    api.manager.post(path(reply, "approve"), {"digest": reply["digest"], "admits_fault": True})
    api.legal.post(f"{case}/legal-guidance", {"summary": "Not ours.", "fault_confirmed": False})
    page = visit(api.manager, path(reply))
    shows(page, "#decision", "legal no longer confirms one", "Approve this text")
    expect(page.get_by_role("button", name="Send now")).to_have_count(0)


def test_filing_under_another_customer_asks_first_and_does_not_readdress_the_reply(api, visit):
    theirs = api.account("Ann Lee", terms=None)
    other = api.case(api.account("Quay Mills", terms=None, contacts=[{"email": "bo@quay.example"}]))
    channels = Channels(api)
    channels.bind("wechat", sender="wx-ann", account=theirs)
    channels.bridge("Hello there", sender="wx-ann")
    page = visit(api.agent, f"/inbox/{channels.inbox('id')[0]}")
    page.get_by_label("Case key").fill("CL-1")
    press(page, "File message")
    shows(page, "[role=alert]", "This message is from Ann Lee. Does it belong with Quay Mills?")
    assert channels.on(other) == []
    page.get_by_label("Yes, file it under this other account").check()
    press(page, "File message")
    shows(page, "#messages", "Hello there")
    page.get_by_role("link", name="Draft a reply").click()
    expect(page.get_by_label("To", exact=True)).to_have_value("bo@quay.example")


def test_second_editor_sees_the_first_s_version_and_ticks_do_not_outlive_their_text(api, case, visit):
    reply = draft(api.agent, case)
    page = visit(api.agent, path(reply, "edit"))
    api.person("Bo Ray", "agent").post(path(reply), {"text": "Bo's words."}, method="PATCH")
    page.get_by_label("Text", exact=True).fill("My words.")
    press(page, "Save for approval")
    shows(page, "#theirs", "Bo Ray", "Bo's words.")
    expect(page.get_by_label("Text", exact=True)).to_have_value("My words.")
    assert api.agent.get(path(reply))["text"] == "Bo's words."

    page = visit(api.manager, path(reply))
    for box in (
        page.locator("#decision").locator("[type=checkbox][required], [type=radio][value=false]").all()
    ):
        box.check()
    api.agent.post(path(reply), {"text": "Third words."}, method="PATCH")
    press(page, "Approve this text")
    shows(page, "#letter", "Third words.")
    expect(page.locator("#decision input:checked")).to_have_count(0)
    assert api.agent.get(path(reply))["status"] == "draft"


def unmatched(api, fees):
    rows = "".join(f"F-{n},2026-05-04,expense,9,USD,Bank fee\n" for n in range(fees))
    payment = "P-1,2026-05-05,revenue,900,USD,Transfer\n"
    upload(api.manager, "transactions", f"id,date,type,amount,currency,description\n{rows}{payment}")


def test_second_person_to_file_a_transaction_sees_where_the_first_put_it(api, visit):
    unmatched(api, 0)
    first, _ = (api.account(name, terms=None) for name in ("Ann Lee", "Quay Mills"))
    [entry] = api.agent.get("/transactions")["items"]
    page = visit(api.manager, "/accounts")
    form = unfold(page, "File it under an account")
    form.get_by_label("Account").select_option(label="Quay Mills")
    form.get_by_label("Reason").fill("My guess")
    filing = {"account_id": first, "reason": "She rang about it."}
    api.person("Bo Ray", "manager").post(f"/transactions/{entry['id']}", filing, method="PATCH")
    press(page, "File transaction")
    shows(page, "#transaction", "Filed under Ann Lee Reason She rang about it.")
    expect(page.get_by_label("Account", exact=True)).to_have_value("Quay Mills")
    expect(page.get_by_label("Reason")).to_have_value("My guess")
    assert api.agent.get(f"/transactions/{entry['id']}")["account_id"] == first


def test_payment_behind_many_fees_is_reached_and_each_reason_is_kept(api, visit):
    unmatched(api, 51)
    api.account("Quay Mills", terms=None)
    page = visit(api.manager, "/accounts")
    shows(page, "#unfiled", "P-1")
    page.get_by_role("link", name="File or dismiss them").click()
    page.get_by_role("link", name="F-0").click()
    page.get_by_label("Why it is no customer").fill("Our own bank")
    press(page, "Dismiss")
    page.get_by_role("link", name="Next page").click()
    page.get_by_role("link", name="P-1").click()
    page.get_by_label("Account", exact=True).fill("quay mills")
    page.get_by_label("Reason").fill("Their invoice 12")
    press(page, "File transaction")
    for view, words in (("Filed", "Quay Mills: Their invoice 12"), ("Dismissed", "Our own bank")):
        page.get_by_role("link", name=view, exact=True).click()
        shows(page, "#transactions", words)


def test_account_shows_both_currencies_and_the_real_reason_for_its_risk(api, visit):
    account = api.account(terms=None, renewal_date="2026-06-23", note="They are considering other vendors.")
    pay(api.bridge, account)
    pay(api.bridge, account, "INV-2", "700", unit="EUR")
    page = visit(api.agent, "/accounts")
    shows(page, "#health", "700 EUR 900 USD", "Threatens to leave, 22 days before renewal")
    page.locator("#health").get_by_role("link").click()
    shows(page, ".stats", "700 EUR and 900 USD")
    shows(page, "main", "Revenue of 700 EUR and 900 USD is not scored")
    expect(page.locator("main")).not_to_contain_text(re.compile("no revenue", re.IGNORECASE))


def test_access_log_is_newest_first_with_names_and_gives_a_bad_position(api, visit, ledger):
    case = complaint(api)
    [file] = api.agent.get(f"{case}/evidence")["items"]
    api.agent.request("GET", f"{case}/evidence/{file['id']}/content")
    api.auditor.request("GET", f"{case}/bundle")
    api.agent.request("GET", f"{case}/evidence/{file['id']}/content")
    bad = api.position
    with unguarded(ledger) as db:
        db.execute(events.update().where(events.c.position == bad).values(record=b"{"))
    page = visit(api.auditor, "/audit")
    shows(page, "#log", f"The record at position {bad} cannot be read.")
    shows(page, "#chain", f"Position {bad}")
    expect(page.locator("#log li")).to_contain_text(["Exported", "calls.txt, case ovens"])
    press(page, "Download a checkpoint")
    shows(page, "[role=alert]", "nothing is signed")


def test_audit_says_how_far_a_checkpoint_vouches_for_a_rewritten_chain(api, visit, ledger, clock):
    case, auditor = api.case(), api.auditor
    signed = ledger.ports[Notary].keep_checkpoint(clock()).position
    shows(visit(auditor, "/audit"), "#chain", f"vouches for all of it, up to position {signed}")
    api.ticket(case)
    with unguarded(ledger) as db:
        edit_record(db, position_of(db, "case.ticket_logged"), b'"P2"', b'"P3"')
        rehash(db)
    page = visit(auditor, "/audit")
    shows(page, "#chain", f"only up to position {signed}.", "after it would not show")
    expect(page.locator("#chain")).not_to_contain_text("intact")


def test_checkpoint_that_is_newer_than_a_bundle_is_called_newer(api, case, visit):
    bundle = api.auditor.request("GET", f"{case}/bundle").content
    page = visit(api.auditor, "/audit")
    page.get_by_label("Bundle").set_input_files(
        {"name": "b.zip", "mimeType": "application/zip", "buffer": bundle}
    )
    page.get_by_label("A checkpoint to compare").fill(api.auditor.get("/audit/checkpoint")["note"])
    press(page, "Check the bundle")
    shows(page, "#bundle", "Not compared.", "The checkpoint is newer than the bundle")


def test_search_leads_to_the_inbox_and_a_new_case_takes_both_messages_and_the_sender(api, visit):
    channels = Channels(api)
    for text in ("The gasket arrived", "And a second thought"):
        channels.bridge(text)
    page = visit(api.agent, "/search?q=gasket")
    page.get_by_role("link", name="In the inbox").click()
    shows(page, "#others", "And a second thought")
    page.get_by_label("Account", exact=True).fill("Ines Duarte")
    press(page, "Open a case")
    shows(page, "#messages", "The gasket arrived", "And a second thought")
    assert channels.inbox() == []
    assert [one["sender"] for one in api.agent.get("/bindings")["items"]] == ["wx-ines"]
    above = page.locator(".stats").inner_text() + page.locator(".columns > div").first.inner_text()
    assert re.findall("SLA|Breach|contract", above) == []
    expect(page.locator("main")).not_to_contain_text("product")


def test_rejected_reply_that_is_saved_unchanged_is_resubmitted(api, case, visit):
    reply = draft(api.agent, case)
    api.manager.post(path(reply, "reject"), {"reason": "Wait for legal."})
    page = visit(api.agent, path(reply, "edit"))
    press(page, "Save for approval")
    shows(page, ".toast", "resubmitted")
    assert [one["id"] for one in api.manager.get("/replies")["items"]] == [reply["id"]]


def test_going_back_and_proposing_again_makes_one_proposal_unless_two_are_meant(api, case, visit):
    def offers():
        return [one["basis"] for one in api.agent.get(f"{case}/compensations")["items"]]

    page = visit(api.agent, case)
    form = unfold(page, "Propose compensation")
    form.get_by_label("Amount").fill("40")
    form.get_by_label("Reason").fill("We were late.")
    press(page, "Propose")
    shows(page, ".toast", "The proposal is recorded")
    page.go_back()
    form.evaluate("fold => fold.open = true")
    form.get_by_label("Amount").fill("40")
    form.get_by_label("Reason").fill("We were late.")
    press(page, "Propose")
    shows(page, "[role=alert]", "You have just sent exactly this")
    assert offers() == ["sla_credit"]
    press(page, "Propose")
    shows(page, ".toast", "The proposal is recorded")
    assert offers() == ["sla_credit", "sla_credit"]
