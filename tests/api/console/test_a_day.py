"""A day for each role in Chromium, from an empty ledger. Only the first admin is made outside the console."""

import zipfile

from playwright.sync_api import expect

from tests.api.console.test_in_a_browser import address, browser  # noqa: F401
from tests.support.browser import Seat
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only

TICKETS = """Ticket ID;Company;Subject;Priority;Came in;First response;Mood
4410;Pier Bakery;Oven loses heat;P2;2026-05-20 09:00;2026-05-21 15:00;cross
4411;Pier Bakery;Door sticks;P2;some day;;calm
"""
TERMS = """account: Pier Bakery
starts: 2026-01-01
ends: 2026-12-31
annual_value: {amount: 60000, unit: USD}
timezone: UTC
targets: [{clause: "4.1", metric: response, priority: P2, within: 24h}]
credits: [{clause: "7", metric: response, percent_per_breach: 1}]
"""


def test_each_role_does_a_days_work_with_no_command_line(api, browser, address):  # noqa: F811
    with browser.new_context(timezone_id="Europe/Berlin") as context:
        seat = Seat(context.new_page(), address)
        seat.sign_in(api.admin.token)
        tokens = admin_sets_up(seat)
        for role, day in [("Agent", agent), ("Manager", manager), ("Legal", legal), ("Auditor", auditor)]:
            seat.sign_in(tokens[role])
            day(seat)
        seat.page.set_viewport_size({"width": 360, "height": 700})
        seat.sign_in(api.admin.token)
        admin_is_stopped_by_the_hold(seat)
        seat.sign_in(tokens["Legal"])
        seat.go("Privacy")
        seat.send("Release", {"Reason": "The claim is settled."}, "Release")
        seat.sign_in(api.admin.token)
        admin_erases_and_shuts_out(seat)
        seat.sign_in(tokens["Agent"])
        seat.sees("Token", "form")
        seat.sign_in(tokens["Manager"])
        seat.go("Cases")
        assert "Noor" not in seat.page.inner_text("main")
    [ticket] = api.auditor.get("/cases/CL-1/tickets")["items"]
    assert (ticket["opened_at"], ticket["priority"]) == ("2026-05-30T10:00:00+02:00", "P1")


def admin_sets_up(seat):
    tokens = {}
    for role in ("Agent", "Manager", "Legal", "Auditor"):
        seat.go("People")
        seat.fill({"Name": f"Our {role}"})
        seat.page.get_by_role("checkbox", name=role).first.check()
        seat.press("Add, and show their token")
        tokens[role] = seat.page.inner_text("#token pre")
    seat.go("Policy")
    seat.fill({"Agent": "EUR = 250\nUSD = 100", "Reason": "We sell in euros."})
    seat.press("Save policy")
    seat.sees("We sell in euros.", "#versions")
    return tokens


def agent(seat):
    seat.go("New case")
    expect(seat.page.get_by_label("Name", exact=True)).to_be_focused()
    caller = {"Name": "Noor Haddad", "Mail address": "noor@example.org", "A new customer is": "A person"}
    seat.fill(caller | {"Title": "Charged twice", "What they said": "Please refund the second payment."})
    seat.press("Open the case")
    seat.sees("Please refund the second payment.", "#messages")

    seat.go("Log a ticket")
    seat.fill({"Ticket number": "B/7", "Priority": "P3", "Opened": "2026-05-30T10:00"})
    seat.press("Log ticket")
    seat.go("See or correct the tickets", "B/7")
    seat.fill({"Priority": "P1", "Reason": "Money is at stake."})
    seat.press("Save correction")
    seat.go("Charged twice")
    seat.send(
        "Record a promise", {"What is promised": "Call back", "By the end of": "2026-06-03"}, "Record promise"
    )
    seat.go("All, to correct")
    seat.send("Correct", {"Due": "2026-06-02T12:00", "Reason": "They asked for noon."}, "Save correction")
    seat.sees("2 Jun 2026, 12:00 CEST")

    seat.go("New case")
    seat.page.keyboard.type("hadd")
    known = seat.page.get_by_role("radio", name="Noor Haddad")
    expect(known).not_to_be_checked()
    known.check()
    seat.fill({"Title": "Calls again"})
    seat.press("Open the case")
    seat.send("Log a message", {"From": "Support", "Message": "Still no money."}, "Log message")
    seat.go("Correct this message")
    seat.fill({"From": "Customer", "Reason": "They said it."})
    seat.press("Save correction")
    seat.go("Correct or merge")
    seat.fill({"The case that stays": "CL-1: Charged twice", "Reason": "One complaint."})
    seat.press("Merge the cases")
    seat.sees("Still no money.", ".message.theirs:last-of-type")

    seat.go("Import")
    seat.choose_file("tickets.csv", TICKETS)
    seat.fill({"It holds": "Tickets"})
    seat.press("Preview")
    seat.sees("Came in", "[role=alert]")
    seat.fill({"Opened at": "Came in"})
    seat.press("Preview")
    seat.sees("Mood", "#columns")
    seat.sees("Row 3", "#rejected")
    seat.press("Import")
    seat.sees("Imported tickets.csv")


def manager(seat):
    seat.go("Accounts", "Pier Bakery")
    form = seat.unfold("Upload")
    seat.choose_file("terms.yaml", TERMS)
    seat.press("Upload", form)
    seat.go("Pier Bakery", "Transactions")
    payment = {
        "Type": "Revenue",
        "Date": "2026-05-04",
        "Amount": "90",
        "Currency": "EUR",
        "Description": "May",
    }
    seat.send("Enter a transaction", payment, "Enter")
    seat.go("May")
    seat.fill({"Account": "noor@example.org"})
    seat.page.get_by_role("radio", name="Noor Haddad").check()
    seat.fill({"Reason": "Theirs."}, seat.page.locator("#move"))
    seat.press("File it there")
    seat.sees("Transactions of Noor Haddad")
    seat.go("Cases", "Oven loses heat")
    seat.sees("600 USD", "#credit")
    seat.send("Ask a manager or legal", {"To": "Legal", "Question": "May we admit the fault?"}, "Ask")


def legal(seat):
    seat.go("May we admit the fault?")
    seat.fill({"Guidance": "Yes, it is ours."})
    seat.tick("Yes: the fault is confirmed")
    seat.press("Record guidance")
    seat.go("Privacy")
    seat.fill({"Case key": "CL-1", "Reason": "A claim is filed."})
    seat.press("Place hold")
    seat.sees("CL-1", "#holds")


def auditor(seat):
    seat.go("Audit")
    seat.sees("intact", "#chain")
    seat.go("Privacy", "Export")
    seat.fill({"Person": "noor@example.org"})
    with seat.page.expect_download() as download:
        seat.page.keyboard.press("Enter")
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"refund the second payment" in archive.read("your-data.txt")


def admin_is_stopped_by_the_hold(seat):
    seat.go("Privacy", "Erasure")
    seat.fill({"Person": "noor@example.org", "Reason": "Request 114."})
    seat.press("Preview")
    seat.sees("case CL-1, which is under a legal hold", "#preview")
    expect(seat.page.get_by_role("button", name="Erase for good")).to_have_count(0)


def admin_erases_and_shuts_out(seat):
    seat.go("Privacy", "Erasure")
    seat.fill({"Person": "noor@example.org", "Reason": "Request 114."})
    seat.press("Preview")
    seat.sees("Noor Haddad", "#preview")
    seat.tick("cannot be undone")
    seat.press("Erase for good")
    seat.sees("Request 114.", "#receipts")
    seat.go("People", "Our Agent")
    seat.send("Revoke", {}, "Revoke the token")
    seat.sees("They have no token.")
