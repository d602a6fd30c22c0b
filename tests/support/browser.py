"""A person at the console in a real browser, who goes by labels and links alone."""

import re

from playwright.sync_api import expect

from tests.support.console import FOR_PROGRAMS


class Seat:
    def __init__(self, page, address):
        self.page, self.address, self.complaints = page, address, []
        page.on("pageerror", self.complaints.append)

    def sign_in(self, token):
        self.page.context.clear_cookies(name="caseledger_session")
        self.page.goto(f"{self.address}/console")
        self.page.get_by_label("Token").fill(token)
        self.press("Sign in")

    def go(self, *links):
        for words in links:
            self._leave(self.page.get_by_role("link", name=words).first)

    def unfold(self, words, within="main"):
        """Gives the form that opens."""
        summary = self.page.locator(within).locator("summary", has_text=words).first
        summary.press("Enter")
        return summary.locator("..")

    def fill(self, fields, within=None):
        for words, value in fields.items():
            label = re.compile(rf"^\s*{re.escape(words)}( optional)?\s*$")
            field = (within or self.page).get_by_label(label).filter(visible=True).first
            if field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=value)
            else:
                field.fill(value)

    def tick(self, *labels):
        for words in labels:
            self.page.get_by_label(words).filter(visible=True).first.check()

    def press(self, words, within=None):
        self._leave((within or self.page).get_by_role("button", name=words, exact=True))

    def send(self, fold, fields, button, within="main"):
        form = self.unfold(fold, within)
        self.fill(fields, form)
        self.press(button, form)

    def choose_file(self, name, content):
        file = {"name": name, "mimeType": "text/plain", "buffer": content.encode()}
        self.page.locator("input[type=file]").filter(visible=True).set_input_files(file)

    def sees(self, words, within="body"):
        expect(self.page.locator(within)).to_contain_text(words)

    def _leave(self, control):
        """By keyboard. Each page that is reached fits the window, and speaks to people."""
        with self.page.expect_navigation():
            control.press("Enter")
        text, overflow = self.page.evaluate(
            "[document.body.innerText, document.documentElement.scrollWidth - innerWidth]"
        )
        # An auditor compares the ledger's id with that of a checkpoint.
        assert self.page.url.endswith("/audit") or not FOR_PROGRAMS.search(text), text
        assert overflow <= 0, self.page.url
        assert self.complaints == []
