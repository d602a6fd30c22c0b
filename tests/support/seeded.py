"""A ledger with one of everything, and requests for each operation of the OpenAPI document."""

import re
from dataclasses import dataclass
from functools import cache
from uuid import uuid4

from tests.support.clients import _app

TICKETS = b"ticket_id,account,priority,opened_at\nT-9,Harbour Bakeries,P2,2026-05-20T09:00:00Z\n"


@cache
def document():
    return _app().openapi()


@dataclass
class Operation:
    method: str
    path: str
    spec: dict

    @property
    def id(self):
        return self.spec["operationId"]

    @property
    def content(self):
        return self.spec.get("requestBody", {}).get("content", {})

    @property
    def example(self):
        return self.content.get("application/json", {}).get("example")

    @property
    def is_upload(self):
        return "multipart/form-data" in self.content

    def example_with(self, ids):
        real = {name: ids[name] for name in ("account_id", "owner_id") if name in ids}
        return self.example and {field: real.get(field, value) for field, value in self.example.items()}

    def ask(self, client, ids=None, headers=None, **options):
        """With these ids, or else with ones that name nothing."""
        path = re.sub(r"\{(\w+)\}", lambda name: str((ids or {}).get(name[1], uuid4())), self.path)
        sent = {"Idempotency-Key": uuid4().hex} | (headers or {})
        sent |= {"Authorization": f"Bearer {client.token}"} if client.token else {}
        return client.http.request(self.method, path, headers=sent, **options)


def operations():
    paths = document()["paths"].items()
    return [Operation(method.upper(), path, spec) for path, item in paths for method, spec in item.items()]


def seed(api, receiver_url):
    """Gives a real value for each path parameter. Subscriptions point at `receiver_url` alone."""
    examples = {operation.id: operation.example for operation in operations()}
    account = api.account(contacts=[{"name": "Ines", "email": "ines@harbour.example"}])
    case, other = api.case(account), api.case(account, title="Door seal")
    api.ticket(case)
    owner, anyone = f"/accounts/{account}", api.person("Seeder", "manager", "legal", "admin")

    def made(path, operation, **changes):
        return anyone.post(path, examples[operation] | changes)["id"]

    asked = {"basis": "goodwill", "amount": "900000", "unit": "USD", "reason": "Lost trade"}
    proposal = api.agent.post(f"{case}/compensations", asked)
    made(f"{case}/outages", "record_outage", outage_id="OUT-1")
    anyone.post(f"{case}/tags", {"tags": ["billing"]})
    api.bridge.post("/webhooks/bridge", examples["bridge_webhook"] | {"sender": "nobody@else.example"})
    api.account("Gone Traders", None, contacts=[{"name": "Noor Aziz", "email": "noor@gone.example"}])
    token = anyone.post("/tokens", examples["create_token"])
    return {
        "account_id": account,
        "case_id": case.rpartition("/")[2],
        "other_id": other.rpartition("/")[2],
        "ticket_id": "T-1",
        "outage_id": "OUT-1",
        "tag": "billing",
        "position": 1,
        "source": "notion",
        "contact_id": anyone.get(owner)["contacts"][0]["id"],
        "contract_id": anyone.get(f"{owner}/contracts")["items"][0]["id"],
        "finding_id": anyone.get(f"{case}/findings")["items"][0]["finding_id"],
        "compensation_id": proposal["id"],
        "escalation_id": proposal["escalation_id"],
        "principal_id": token["principal_id"],
        "token_id": token["id"],
        "inbox_id": anyone.get("/inbox")["items"][0]["id"],
        "evidence_id": anyone.post(f"{case}/evidence", files={"file": ("tickets.csv", TICKETS)})["id"],
        "binding_id": made("/bindings", "bind"),
        "commitment_id": made(f"{case}/commitments", "make_commitment"),
        "grant_id": made(f"{owner}/earlier-grants", "record_earlier_grant"),
        "entry_id": made(f"{owner}/transactions", "record_transaction"),
        "erasure_id": made("/erasures", "erase", person="noor@gone.example"),
        "hold_id": made("/holds", "place_hold", case=other.rpartition("/")[2]),
        "message_id": made(f"{case}/messages", "post_message"),
        "guidance_id": made(f"{case}/legal-guidance", "give_legal_guidance"),
        "product_id": made("/products", "put_product"),
        "reply_id": api.agent.post(f"{case}/replies", examples["draft_reply"])["id"],
        "risk_id": made(f"{case}/social-media-risks", "flag_social_media_risk"),
        "subscription_id": made("/subscriptions", "create_subscription", url=receiver_url),
    }


def ids_for(path, ids):
    return (
        ids
        | {"kind": "tickets", "month": "2026-05"}
        | ({"message_id": ids["inbox_id"]} if path.startswith("/v1/inbox") else {})
    )
