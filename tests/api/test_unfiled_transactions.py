from tests.support.imports import upload

BOOKS = """id,date,type,amount,currency,customer
F-1,2026-05-04,expense,9,USD,Bank
P-1,2026-05-04,revenue,900,USD,Q
"""


def listed(api, status):
    return {one["transaction_id"]: one for one in api.agent.get("/transactions", status=status)["items"]}


def test_dismissed_transaction_stays_out_of_the_way_until_a_person_files_it(api):
    upload(api.manager, "transactions", BOOKS)
    fee = f"/transactions/{listed(api, 'unfiled')['F-1']['id']}"
    api.agent.refused(403, f"{fee}/dismiss", {"reason": "A fee."})
    api.manager.post(f"{fee}/dismiss", {"reason": "A fee."})
    assert [one["transaction_id"] for one in api.agent.get("/health")["unfiled_transactions"]] == ["P-1"]
    bank = api.account("Bank", terms=None)
    upload(api.manager, "transactions", BOOKS)
    assert (list(listed(api, "unfiled")), listed(api, "dismissed")["F-1"]["reason"]) == (["P-1"], "A fee.")
    api.manager.post(fee, {"account_id": bank, "reason": "They are a customer too."}, method="PATCH")
    assert (listed(api, "dismissed"), listed(api, "filed")["F-1"]["reason"]) == (
        {},
        "They are a customer too.",
    )
    assert api.manager.refused(409, f"{fee}/dismiss", {"reason": "No."})["code"] == "transaction_is_filed"
