"""Finding the customer, and knowing them."""

from typing import Self
from uuid import UUID

from pydantic import Field, model_validator

from api.mcp.tool import Answer, tool, words
from api.mcp.tools.money import offer
from application.accounts.accounts import AccountView, list_accounts
from application.accounts.lookup import AccountFilter
from application.history import read_history
from application.ledger.use_cases import Call
from domain.model import Line, Model
from projections.paging import Window

MAX_MATCHES = 50
_CONTACTS_SHOWN = 5
_NEXT = {
    0: "Nobody matches. Try fewer or other details. For a new customer, give open_case their `name`.",
    1: "Call get_customer_history. A name alone is no proof of who is asking, so check a second detail.",
}
_SEVERAL = (
    "Several customers match. Ask for another detail, and search again. Never pick one, or read them out."
)


class Sought(Model):
    name: Line | None = Field(None, description="All or part of the customer's or a contact's name.")
    email: Line | None = None
    phone: Line | None = None
    postcode: Line | None = None
    external_id: Line | None = Field(None, description="The customer's number in the CRM.")

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not any(value for _, value in self):
            raise ValueError(f"give at least one of {', '.join(type(self).model_fields)}")
        return self


class OfCustomer(Model):
    account_id: UUID = Field(description="From find_customer.")


@tool(list_accounts, writes=False)
def find_customer(call: Call, given: Sought) -> Answer:
    """Finds the customers that meet every detail given. It returns all of them, and never chooses."""
    wanted = AccountFilter(text=given.name, **given.model_dump(exclude={"name"}))
    found = list_accounts(call, Window(MAX_MATCHES), wanted)
    return {
        "matches": [customer(account) for account in found.items],
        "has_more": bool(found.next),
        "next": _NEXT.get(len(found.items), _SEVERAL),
    }


@tool(read_history, writes=False)
def get_customer_history(call: Call, given: OfCustomer) -> Answer:
    """The customer's cases, compensation and payments, newest first, and what you may grant them alone."""
    history = read_history(call, given.account_id)
    account = history.account
    return {
        "customer": customer(account) | {"tier": account.tier, "note": words(account.note)},
        "may_grant": history.may_grant,
        "cases": [
            case.model_dump(exclude={"id", "key"}) | {"case": case.key, "title": words(case.title)}
            for case in history.cases
        ],
        "has_more_cases": history.has_more_cases,
        "compensations": [
            offer(one) | {"case": one.case_id, "proposed_at": one.proposed_at}
            for one in history.compensations
        ],
        "earlier_grants": history.earlier_grants,
        "payments": [dict(one) | {"description": words(one.description, 200)} for one in history.payments],
    }


def customer(account: AccountView) -> Answer:
    return {
        "account_id": account.id,
        "name": account.name,
        "external_ids": account.external_ids,
        "contacts": [contact.model_dump(exclude={"id"}) for contact in account.contacts[:_CONTACTS_SHOWN]],
    }
