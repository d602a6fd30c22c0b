"""The people, the contract, and the complaint itself."""

from uuid import UUID

from application.principals.principals import PrincipalChange, change_principal
from tests.formats.story.stage import WHY
from tests.support.replies import known_as

CUSTOMER, MANAGER = "solveig@quokka-dairy.example", "mira.quokka@chillers.example"
KEY = "quokka-chillers"
CASE = f"/cases/{KEY}"
WEEKDAYS = {day: [["08:00", "16:00"]] for day in ("mon", "tue", "wed", "thu", "fri")}
TERMS = {
    "reference": "MSA Quokka 12",
    "starts": "2026-01-01",
    "ends": "2026-12-31",
    "annual_value": {"amount": "90000", "unit": "USD"},
    "timezone": "Europe/Oslo",
    "calendars": {"office": {"country": "NO", "hours": WEEKDAYS, "holidays": ["2026-05-15"]}},
    "priorities": {"Urgent": "P1"},
    "targets": [
        {"clause": "4.1", "metric": "response", "priority": "P1", "within": "4h"},
        {"clause": "4.2", "metric": "response", "priority": "P2", "within": "8h", "calendar": "office"},
        {"clause": "4.3", "metric": "response", "priority": "P3", "within": "4h", "binding": False},
    ],
    "uptime": {"clause": "5", "percent": "99.5"},
    "credits": [
        {"clause": "7", "metric": "response", "percent_per_breach": "0.75", "cap_percent_per_year": "10"}
    ],
    "caps": [{"clause": "7.2", "period": "year", "percent": "15"}],
    "exclusions": [
        {"id": "non_authorized_channel", "clause": "9.1", "authorized_channels": ["Direct"]},
        {"id": "force_majeure", "clause": "9.2"},
    ],
    "ladder": [{"to": "manager"}],
}
LETTER = f"""\
From: Solveig Quokka <{CUSTOMER}>
To: support@chillers.example
Subject: Quokka Dairy: the KC-90 fails again
Date: Thu, 28 May 2026 07:40:00 +0200
Message-ID: <1@quokka-dairy.example>

Great job, the KC-90 at Quokka failed with error E-42 for the third time. Really impressive.
We bought it from Fjord Wholesale, and our contract is worth 95,000 USD a year.
Your sales rep promised Quokka a free replacement. Fix it by Friday or we will switch vendors.
I will post about Quokka's losses on LinkedIn. 冷柜又坏了。

Solveig Quokka
"""
TICKETS = """\
Ticket,Subject,Priority,Created,First response,Status,Resolution
7001,KC-90 error E-42 at Quokka,Urgent,2026-04-07 05:10,2026-04-07 14:00,Solved,Reset with Solveig Quokka
7002,KC-90 error E-42 again at Quokka,P2,2026-05-13 15:00,2026-05-19 09:30,Solved,Quokka's fan replaced
7003,Quokka asks for a manual,P2,2026-05-20 09:00,2026-05-20 10:00,Solved,
7004,Quokka's row has no usable date,P2,some Quokka day,,Open,
"""


def staff_and_policy(stage):
    api = stage.api
    for role in ("agent", "manager", "legal", "auditor", "admin", "bridge"):
        setattr(api, role, api.person(f"Quokka {role}", role))
    known_as(api, api.manager, email=MANAGER)
    stage.cli("token", "create", "Quokka on leave", "--role", "agent")
    leaver = api.admin.post("/tokens", {"name": "Quokka trainee", "roles": ["agent"]})
    principal = f"/principals/{leaver['principal_id']}"
    api.admin.post(principal, {"roles": ["agent", "auditor"]}, method="PATCH")
    [token] = api.admin.get(principal)["tokens"]
    successor = api.admin.post(f"{principal}/tokens/{token['id']}/rotate")
    api.admin.post(f"{principal}/tokens/{successor['id']}/revoke")
    deputy = api.person("Quokka deputy", "admin")
    deputy.refused(403, principal, {"identities": {"email": "trainee@quokka.example"}}, method="PATCH")
    change_principal(api.operator, UUID(deputy.id), PrincipalChange(roles=()))
    desks = {"loyalty": {"members": [api.manager.id], "units": ["points"]}}
    rules = {"company_domains": ["chillers.example"], "compensation": {"desks": desks}}
    api.admin.post("/policy", WHY | {"rules": rules}, method="PUT")
    rates = {"defect_rate_percent": "7.5", "industry_average_percent": "2.5"}
    api.agent.post("/products", {"name": "KC-90", "note": "Counted by Quokka."} | rates)


def contract(stage):
    api = stage.api
    profile = {
        "name": "Quokka Dairy Ltd",
        "external_id": "crm-quokka",
        "aliases": ["Quokka Meieri"],
        "tier": "gold",
        "annual_value": "90000",
        "unit": "USD",
        "purchase_channel": "Fjord Wholesale",
        "renewal_date": "2026-12-31",
        "manager": "Mira Quokka",
        "contacts": [{"name": "Solveig Quokka", "email": CUSTOMER}],
    }
    stage.account_id = api.agent.post("/accounts", profile)["id"]
    stage.account = account = f"/accounts/{stage.account_id}"
    api.agent.post(account, {"nps": 3, "note": "Quokka may open a second plant."}, method="PATCH")
    temp = api.agent.post(f"{account}/contacts", {"name": "Temp Quokka", "email": "temp@quokka.example"})
    api.agent.post(f"{account}/contacts/{temp['id']}/remove", WHY)
    plain = {"targets": [{"metric": "response", "within": "48h"}], "starts": "2026-01-01"}
    draft = api.agent.post(f"{account}/contracts", plain)
    api.manager.post(f"{account}/contracts/{draft['id']}/withdraw", WHY)
    signed = api.agent.post(f"{account}/contracts", plain)
    api.manager.post(f"{account}/contracts/{signed['id']}/confirm")
    amendment = {"terms": TERMS, "effective_from": "2026-01-01"}
    api.manager.post(f"{account}/contracts/{signed['id']}/amendments", WHY | amendment)


def first_day(stage):
    stage.write("quokka-chillers/quokka letter.eml", LETTER)
    stage.write("quokka-chillers/quokka tickets.csv", TICKETS)
    folder = stage.write("quokka-chillers/quokka scan.bin", "\0\1\2\3quokka").parent
    stage.cli("analyze", folder, "--account", "Quokka Dairy", "--out", stage.folder / "out", status=None)
    other = stage.api.account("Quokka Fish Market", terms=None)
    ticket = {"ticket_id": "8001", "issue": "KC-90 shows E-42, says Quokka", "opened_at": "2026-05-25"}
    stage.api.bridge.post(f"/accounts/{other}/tickets", {"items": [ticket]}, method="PUT")


def findings_and_guidance(stage):
    api = stage.api
    post = {"platform": "Weibo", "summary": "Quokka posted a photo.", "url": "https://weibo.example/quokka"}
    risk = api.agent.post(f"{CASE}/social-media-risks", post)
    api.agent.post(f"{CASE}/social-media-risks/{risk['id']}/clear", WHY)
    added = WHY | {"finding_type": "sales_overcommit", "affected_party": "Quokka's buyer"}
    added = api.manager.post(f"{CASE}/findings", added)
    api.manager.post(f"{CASE}/findings/{added['id']}/dismiss", WHY)
    first = api.agent.get(f"{CASE}/findings")["items"][0]
    api.manager.post(f"{CASE}/findings/{first['finding_id']}/confirm", WHY)
    stage.before_guidance = api.position
    api.agent.post(f"{CASE}/exclusions", WHY | {"exclusion": "force_majeure"})
    for exclusion in ("non_authorized_channel", "force_majeure"):
        ruling = {"exclusion": exclusion, "exclusion_applies": False}
        said = {"summary": "It does not bind Quokka.", "author": "Counsel Quokka"}
        api.legal.post(f"{CASE}/legal-guidance", ruling | said)
