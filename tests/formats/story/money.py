"""The books, and every way in which compensation can end."""

from tests.formats.story.complaint import CASE
from tests.formats.story.stage import WHY
from tests.support.compensation import approve, credit, decision, issue, pay, propose, step


def books(stage):
    api = stage.api
    words = {"description": "Quokka's yearly fee", "category": "Quokka sales"}
    stage.payment = pay(api.bridge, stage.account_id, amount="90000", **words)["id"]
    stray = f"/transactions/{pay(api.bridge, stage.account_id, None, '120.50', **words)['id']}"
    other = api.account("Quokka Bakery", terms=None)
    api.manager.post(stray, WHY | {"amount": "125.50", "account_id": other}, method="PATCH")
    api.manager.post(stray, WHY | {"account_id": None}, method="PATCH")
    api.manager.post(f"{stray}/dismiss", WHY)
    api.manager.post(f"{stray}/retract", WHY)
    rows = "Date,Customer,Type,Amount,Description\n2026-05-02,Quokka Dairy,expense,310,Visit to Quokka\n"
    stage.cli("import", "transactions", stage.write("books.csv", rows), "--unit", "USD")
    grant = {"amount": "80", "unit": "USD", "granted_at": "2025-11-03", "note": "Quokka's late parts"}
    earlier = api.manager.post(f"{stage.account}/earlier-grants", grant | {"reference": "CN-5"})
    api.manager.post(f"{stage.account}/earlier-grants/{earlier['id']}/retract", WHY)


def compensation(stage):
    agent, manager = stage.api.agent, stage.api.manager
    owed = credit(agent, CASE, 1350, **WHY)
    approve(manager, CASE, owed, **WHY)
    issue(agent, CASE, owed)
    manager.post(step(CASE, owed, "settle"), {"billing_reference": "CN-2026-17"})

    refund = propose(agent, CASE, 900, basis="refund", payment_id=stage.payment, **WHY)
    approve(manager, CASE, refund, amount="400", unit="USD", **WHY)
    issue(agent, CASE, refund)
    manager.post(step(CASE, refund, "reverse"), WHY)

    manager.post(decision(CASE, propose(agent, CASE, 5000, **WHY), "reject"), WHY)
    agent.post(step(CASE, propose(agent, CASE, 700, "EUR", **WHY), "withdraw"), WHY)
    points = propose(agent, CASE, 800, "points", **WHY)
    approve(manager, CASE, points, **WHY)
    agent.post(step(CASE, points, "decline"), WHY)
    agent.post(f"{CASE}/compensations", WHY | {"basis": "goodwill", "remedy": "replacement"})
    question = agent.post(f"{CASE}/escalations", WHY)
    agent.post(f"{CASE}/escalations/{question['id']}/withdraw", WHY)


def open_points(stage):
    """A contract that was only partly read, and whose figures a manager supplies."""
    api = stage.api
    words = "Quokka pays back the spoiled milk."
    other = {"clause": "8", "quote": words}
    terms = {"starts": "2026-01-01", "invoiced_in": "USD", "unread": [{"topic": "credit", "quote": words}]}
    account = f"/accounts/{api.account('Quokka Creamery', terms=terms)}"
    [version] = api.manager.get(f"{account}/contracts")["items"]
    correction = {
        "terms": terms | {"other_credits": [other]},
        "entered": [version["terms"]["unread"][0]["id"]],
    }
    api.manager.post(f"{account}/contracts/{version['id']}/corrections", WHY | correction)
    figure = {"day": "2026-05-01", "amount": "240", "unit": "USD"}
    api.manager.post(f"{account}/invoices", figure)
    amount = api.manager.post(f"{account}/amounts", WHY | figure | {"clause": "8"})
    api.person("Second Quokka", "manager").post(f"{account}/amounts/{amount['id']}/approve")


def suggested_terms(stage):
    api, words = stage.api, "Quokka Cheese remits EUR 1,500 come every new moon"
    stage.model.says = {"fees": [{"quote": words, "amount": "1500", "currency_code": "EUR", "per": "month"}]}
    contracts = f"/accounts/{api.account('Quokka Cheese', terms=None)}/contracts"
    file = (
        "quokka.txt",
        f"Service agreement\n\nThe Provider will respond to P2 tickets within 24 hours.\n{words}.".encode(),
    )
    version = f"{contracts}/{api.agent.post(f'{contracts}/upload', files={'file': file})['id']}"
    api.work()
    [suggestion] = api.agent.get(f"{version}/suggestions")["items"]
    api.manager.post(f"{version}/suggestions/{suggestion['id']}/accept")
