from tests.support.complaints import HEADER, complaint, deadlines, under
from tests.support.console import Visitor
from tests.support.fixtures import sqlite_only

pytestmark = sqlite_only


def test_ticket_is_marked_answered_referred_and_closed_with_its_dates(api):
    under(api, "uk_fca_payments")
    rows = b"Ticket ID,Account,Opened,Status\nT-1,Harbour,2026-04-01,solved"
    api.bridge.post("/imports/tickets", files={"file": ("tickets.csv", rows)})
    case, agent = "/cases/CL-1", Visitor(api, api.agent)
    assert "closed because its ticket is solved" in agent.open(case).text
    assert agent.open(case).offers("/compensations")
    agent.do(case, "/complaint", received_at="2026-04-07", vulnerable="true")
    assert not agent.open(case).offers("/keep")
    assert not agent.open(case).offers("/no-complaint")
    agent.do(case, "/responses", kind="holding", sent_at="2026-04-20", channel="letter", note="Posted.")
    agent.do(
        case, "/responses", kind="final_response", sent_at="2026-05-12", channel="letter", note="Posted."
    )
    agent.do(case, "/referral", referred_at="2026-05-20", referral_reference="PNX-7")
    agent.do(case, "/close", outcome="not_upheld", closed_at="2026-05-12", root_cause="Fees")
    assert deadlines(api, case) == {"uk_fca_payments": ("2026-05-28", "kept")}
    facts = [complaint(api, case)[name] for name in ("closed_at", "cause", "vulnerable", "referred_at")]
    assert facts == ["2026-05-12", "Fees", True, "2026-05-20"]
    assert "extended by a holding response" in agent.open(case).text
    manager = Visitor(api, api.manager)
    assert "within 15 business days" in manager.open(f"{case}/replay").text
    manager.do(case, "/referral", intent="retract")
    manager.do(case, "/no-complaint", reason="It was a query.")
    assert [complaint(api, case)[name] for name in ("is_complaint", "referred")] == [False, False]


def test_register_is_told_from_a_list_of_tickets_and_imported(api):
    agent = Visitor(api, api.agent)
    file = {"file": ("r.csv", f"{HEADER}\nC-1,Ada Byrne,,Loan,2026-01-05,2026-02-02,Upheld,£75".encode())}
    preview = agent.send(agent.open("/import").form("/file"), files=file)
    assert "a preview of complaints" in preview.text
    agent.send(preview.form("/file"), intent="import")
    assert "imported from a register" in agent.open("/cases/C-1").text


def test_policy_form_names_the_presets(api):
    admin = Visitor(api, api.admin)
    admin.do("/policy?view=deadlines", "/save", **{"deadlines.automatic": "uk_fca"})
    assert list(deadlines(api, api.case())) == ["uk_fca"]
