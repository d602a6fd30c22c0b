"""An agent is shown no id, code or command, on any page that a link leads to."""

import re

from adapters.media.extras import Extra
from api.demo.loading import load_demo
from api.demo.media import panel_photo
from application.delivery.ports import SENDERS, MaybeSent, NotSent
from domain.delivery.channels import Channel
from tests.support.casework import merge
from tests.support.compensation import propose
from tests.support.console import Page, Visitor
from tests.support.fixtures import sqlite_only
from tests.support.personal_data import upload
from tests.support.replies import draft, queued

FOR_PROGRAMS = re.compile(
    r"[0-9a-f]{8}-[0-9a-f]{4}-|\b[0-9a-f]{12,}\b"  # Ids and digests
    r"|(?<![\w@./-])[a-z]+(?:_[a-z0-9]+)+(?![\w@]|\.\w)"  # Codes, but not addresses or files' names
    r"|`|\bmake (?:install|test)|\bcaseledger [a-z]|(?<!\S)--[a-z]|/v1/"
)


class Troubled:
    def __init__(self):
        self.troubles = [NotSent("smtp_554", for_now=False), MaybeSent("no_answer")]

    def send(self, envelope):
        raise self.troubles.pop() if self.troubles else NotSent("login_refused", for_now=True)


def troubled_case(api):
    """Whatever can go wrong in a way that has a code, an id or a command."""
    account = api.account("Quay Mills", purchase_channel="A reseller")
    case = api.case(account)
    api.ticket(case)
    merge(api.agent, api.case(account), case)
    upload(api, case, "panel.png", panel_photo())
    upload(api, case, "rows.csv", "Colour,Size\nRed,3\nBlue,4\n")
    upload(api, case, "tickets.csv", "ticket,customer,priority,opened\n7,Quay Mills Ltd,P2,03/04/2026\n")
    propose(api.agent, case, 5000)
    draft(api.agent, case, "Dear [Name], we will refund 900 USD.", kind="escalation_notice")
    for _ in range(3):
        queued(api, case)
    finding = api.agent.get(f"{case}/findings")["items"][0]["finding_id"]
    api.manager.post(f"{case}/findings/{finding}/confirm", {"reason": "So it is."})
    api.work()
    return case


def kind_of(link):
    """Cases and replies differ enough to be read one by one."""
    link = link.partition("#")[0]
    return (
        link if re.search(r"/(cases|replies)/[^/]+$|/timeline", link) else re.sub(r"[0-9a-f-]{36}", "*", link)
    )


@sqlite_only
def test_no_page_or_refusal_shows_an_agent_an_id_a_code_or_a_command(api, monkeypatch):
    load_demo(api.operator, "http://testserver")
    monkeypatch.setattr(Extra, "installed", False)
    api.ledger.ports.provide(SENDERS[Channel.EMAIL], Troubled)
    case, agent = troubled_case(api), Visitor(api, api.agent)
    refused = agent.send(agent.open(case).form("/close"))
    assert refused.status == 409
    ahead, seen, pages = ["/console", "/console/search?q=oven"], set(), [refused]
    while ahead:
        response = agent.http.get(ahead.pop())
        if response.headers["content-type"].startswith("text/html"):
            pages.append(page := Page(response))
            new = {kind_of(link): link for link in page.links if link.startswith("/")}
            ahead += (link for kind, link in new.items() if kind not in seen)
            seen |= new.keys()
    senders = {item["sender"] for item in api.agent.get("/inbox")["items"]}
    found = {
        page.text[max(one.start() - 40, 0) : one.end() + 20]: page.response.url.path
        for page in pages
        for one in FOR_PROGRAMS.finditer(page.text)
        if one[0] not in senders
    }
    assert not found, "\n".join(f"{where}: {words}" for words, where in found.items())
    everything = " ".join(page.text for page in pages)
    for words in ("ask whoever runs Caseledger", "the mail server refused it", "refused our sign-in"):
        assert words in everything
    assert len(pages) > 40
