"""Real Chromium, against a real server on loopback."""

import os
import shutil
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from api.demo.media import panel_photo
from api.server import address_of, listen
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

SCRIPT = "<script>document.title = 'ran'</script><img src=x onerror=\"document.title = 'ran'\">"
PATIENCE_MS = 30_000
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)


@pytest.fixture
def address(api):
    server = uvicorn.Server(uvicorn.Config(api.http.app, log_config=None, timeout_graceful_shutdown=1))
    with listen("127.0.0.1", 0) as listener:
        thread = Thread(target=server.run, args=([listener],))
        thread.start()
        yield address_of(listener)
        server.should_exit = True
        thread.join()


def press(page, words):
    page.get_by_role("button", name=words, exact=True).click()


def sign_in(page, person):
    if "/sign-in" not in page.url:
        press(page, "Sign out")
    page.get_by_label("Token").fill(person.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Today")).to_be_visible()


def take_up(page, task):
    page.get_by_role("link", name="Home").click()
    page.locator("#waiting").get_by_role("link", name=task).click()


def test_complaint_goes_from_pending_exclusion_to_issued_credit_and_approved_reply(api, browser, address):
    account = api.account(purchase_channel="A reseller")
    case = api.case(account)
    api.ticket(case)
    message = {"party": "customer", "sender": "ann@example.com", "text": f"烤箱又坏了。{SCRIPT}"}
    api.agent.post(f"{case}/messages", message)
    with browser.new_context() as context:
        page, complaints, fetched = context.new_page(), [], []
        page.on("console", lambda said: said.type == "error" and complaints.append(said.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(address)

        sign_in(page, api.legal)
        take_up(page, "Rule on the")
        expect(page.get_by_text("Waits for legal")).to_be_visible()
        page.get_by_label("Guidance").fill("We invoiced through this reseller ourselves.")
        page.get_by_label("No: the credit is owed").check()
        press(page, "Record guidance")
        expect(page.locator("#credit")).to_contain_text("We owe 600 USD")
        expect(page.locator("#messages")).to_contain_text(message["text"])
        assert page.locator("main script, #messages img").count() == 0
        assert page.title() == "Ovens lose heat · Caseledger"

        sign_in(page, api.agent)
        page.goto(f"{address}/console{case}")
        page.get_by_text("Upload a file").click()
        page.get_by_label("File", exact=True).set_input_files(
            {"name": "panel.png", "mimeType": "image/png", "buffer": panel_photo()}
        )
        press(page, "Upload")
        expect(page.get_by_alt_text("Photo: panel.png")).to_have_js_property("naturalWidth", 480)
        page.get_by_text("Propose compensation").click()
        page.locator("#compensation").get_by_label("Reason").fill("We answered T-1 late.")
        press(page, "Propose")
        expect(page.locator("#compensation")).to_contain_text("Waits for approval")
        page.get_by_role("link", name="Draft a reply").click()
        page.get_by_label("Text", exact=True).fill("Dear [Name], we have issued a credit of 600 USD.")
        expect(page.locator("#checks")).to_contain_text("unfilled slot")
        page.get_by_label("Text", exact=True).fill("Dear Ann, we have issued a credit of 600 USD.")
        expect(page.locator("#checks")).not_to_contain_text("unfilled slot")
        press(page, "Save for approval")
        expect(page.locator("#decision")).to_contain_text("cannot be approved")

        sign_in(page, api.manager)
        take_up(page, "Approve, lower or reject: SLA credit of 600 USD")
        page.get_by_label("Reason").first.fill("The calculation is right.")
        press(page, "Approve")
        press(page, "Issue 600 USD")
        expect(page.get_by_role("status")).to_contain_text("Issued")
        take_up(page, "Approve or reject the drafted reply")
        page.get_by_label("Says where the case stands").check()
        page.get_by_label("Says what comes next").check()
        page.get_by_label("Promises nothing that the case has not granted").check()
        page.get_by_label("No, it admits none").check()
        page.get_by_label("No, it promises none").check()
        press(page, "Approve this text")
        expect(page.get_by_role("button", name="Send now")).to_be_visible()

        [cookie] = (cookie for cookie in context.cookies() if cookie["name"] == "caseledger_session")
    assert (cookie["httpOnly"], cookie["secure"], cookie["sameSite"]) == (True, True, "Lax")
    assert complaints == []
    assert [url for url in fetched if not url.startswith(address)] == []
    assert api.agent.get(f"/accounts/{account}/compensation")["issued"] == [
        {"amount": "600.00", "unit": "USD"}
    ]
    assert [reply["status"] for reply in api.agent.get(f"{case}/replies")["items"]] == ["approved"]


def test_phone_with_no_script_fits_its_pages_and_a_keyboard_sends_a_form(api, browser, address):
    account = api.account("锦禾食品有限公司" * 5, renewal_date="2026-09-01")
    case = api.case(account, title="x" * 200)
    api.ticket(case)
    with browser.new_context(viewport={"width": 360, "height": 700}, java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(address)
        sign_in(page, api.manager)
        for path in ("/cases", "/accounts", f"/accounts/{account}", f"{case}/replay", case):
            page.goto(f"{address}/console{path}")
            assert page.evaluate("document.documentElement.scrollWidth") == 360, path
        page.keyboard.press("Tab")
        expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
        page.get_by_text("Ask a manager or legal").focus()
        for key in ("Enter", "Tab", "Tab", "?", "Tab"):
            page.keyboard.press(key)
        expect(page.locator(":focus")).to_have_css("outline-style", "solid")
        page.keyboard.press("Enter")
        expect(page.locator("#questions")).to_contain_text("Question, to manager")
