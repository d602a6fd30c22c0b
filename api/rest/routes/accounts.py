"""Accounts, their contracts, and products."""

from typing import Annotated
from uuid import UUID

from fastapi import Query, UploadFile

from api.rest.bodies import uploaded
from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application import products
from application.accounts import accounts, contracts
from application.accounts.accounts import AccountChange, AccountReceipt, AccountView, NewAccount, OwnDomain
from application.accounts.contacts import ContactCorrection, correct_contact
from application.accounts.contracts import (
    Amendment,
    ClauseSettlement,
    ContractReceipt,
    ContractView,
    Correction,
)
from application.accounts.lookup import AccountFilter
from application.credit_runs import amounts
from application.credit_runs.amounts import AmountReceipt, AmountView, InvoiceView, NewAmount, NewInvoice
from application.evidence import contract_files
from application.ledger.use_cases import Reason, Receipt, Upserted
from application.products import NewProduct, ProductView
from application.readers.ports import Encoding, ReadOptions
from application.readers.rows import ContactRow
from domain.sla.terms import Terms
from projections.paging import Page

routes = Routes("Accounts", prefix="/v1/accounts")


@routes.write("", accounts.put_account, creates=True)
def put_account(call: Calling, body: NewAccount) -> AccountReceipt:
    """Opens an account, or updates the one with this identifier, or with this name if none disagrees."""
    return accounts.put_account(call, body)


@routes.read("", accounts.list_accounts)
def list_accounts(
    call: Calling,
    window: Paging,
    name: Annotated[str | None, Query(max_length=500, description="A name, alias or external id.")] = None,
    email: Annotated[str | None, Query(max_length=500, description="A contact's address.")] = None,
    phone: Annotated[str | None, Query(max_length=500, description="A contact's phone number.")] = None,
    postcode: Annotated[str | None, Query(max_length=500, description="A contact's postcode.")] = None,
    external_id: Annotated[str | None, Query(max_length=500, description="Its number in the CRM.")] = None,
    q: Annotated[
        str | None, Query(max_length=500, description="Part of its name or a contact's, or an identifier.")
    ] = None,
) -> Page[AccountView]:
    """The accounts that meet every filter, oldest first. Letter case and spacing do not matter."""
    wanted = AccountFilter(
        name=name, email=email, phone=phone, postcode=postcode, external_id=external_id, text=q
    )
    return accounts.list_accounts(call, window, wanted)


@routes.read("/{account_id}", accounts.get_account, past=True)
def read_account(call: Calling, account_id: UUID) -> AccountView:
    """An account's facts and contacts."""
    return accounts.get_account(call, account_id)


@routes.write("/{account_id}", accounts.change_account, method="PATCH")
def change_account(call: Calling, account_id: UUID, body: AccountChange) -> Receipt:
    """Changes only the fields that are sent."""
    return accounts.change_account(call, account_id, body)


@routes.write("/{account_id}/contacts", accounts.add_contact, creates=True)
def add_contact(call: Calling, account_id: UUID, body: ContactRow) -> Receipt:
    """Adds a person who writes for the account."""
    return accounts.add_contact(call, account_id, body)


@routes.write("/{account_id}/contacts/{contact_id}/correct", correct_contact)
def correct_account_contact(
    call: Calling, account_id: UUID, contact_id: UUID, body: ContactCorrection
) -> Receipt:
    """Changes only the fields that are sent. The contact keeps its id and its messages."""
    return correct_contact(call, account_id, contact_id, body)


@routes.write("/{account_id}/contacts/{contact_id}/remove", accounts.remove_contact)
def remove_contact(call: Calling, account_id: UUID, contact_id: UUID, body: Reason) -> Receipt:
    """Takes the contact off the account. This is no erasure."""
    return accounts.remove_contact(call, account_id, contact_id, body)


@routes.write("/{account_id}/domains", accounts.confirm_domain)
def confirm_domain(call: Calling, account_id: UUID, body: OwnDomain) -> Receipt:
    """Says that mail from anyone at this domain is the account's."""
    return accounts.confirm_domain(call, account_id, body)


@routes.write("/{account_id}/duplicates/{other_id}/dismiss", accounts.dismiss_duplicate)
def dismiss_duplicate(call: Calling, account_id: UUID, other_id: UUID, body: Reason) -> Receipt:
    """Says that a probable duplicate is another customer after all."""
    return accounts.dismiss_duplicate(call, account_id, other_id, body)


contract_routes = Routes("Contracts", prefix="/v1/accounts/{account_id}/contracts")


@contract_routes.write("", contracts.record_terms, creates=True)
def record_terms(call: Calling, account_id: UUID, body: Terms) -> ContractReceipt:
    """A manager's post confirms the terms; an agent's proposes them. Confirmed terms may not overlap."""
    return contracts.record_terms(call, account_id, body)


@contract_routes.write("/upload", contract_files.upload_contract, creates=True, upload=True)
def upload_contract(
    call: Calling,
    account_id: UUID,
    file: UploadFile,
    encoding: Annotated[Encoding | None, Query(description="For text that is not Unicode.")] = None,
) -> contract_files.UploadedContract:
    """Keeps the document under the account, and proposes its terms. A revised one proposes an amendment."""
    return contract_files.upload_contract(call, account_id, uploaded(file), ReadOptions(encoding=encoding))


@contract_routes.read("", contracts.list_contracts, past=True)
def list_contracts(call: Calling, account_id: UUID, window: Paging) -> Page[ContractView]:
    """The account's sets of terms, proposed and confirmed."""
    return contracts.list_contracts(call, account_id, window)


@contract_routes.read("/{contract_id}", contracts.get_contract, past=True)
def read_contract(call: Calling, account_id: UUID, contract_id: UUID) -> ContractView:
    """One set of terms, and whether it is confirmed."""
    return contracts.get_contract(call, account_id, contract_id)


@contract_routes.write("/{contract_id}/confirm", contracts.confirm_terms)
def confirm_terms(call: Calling, account_id: UUID, contract_id: UUID) -> ContractReceipt:
    """Makes proposed terms the ones that credits are worked out from."""
    return contracts.confirm_terms(call, account_id, contract_id)


@contract_routes.write("/{contract_id}/amendments", contracts.amend_terms, creates=True)
def amend_terms(call: Calling, account_id: UUID, contract_id: UUID, body: Amendment) -> ContractReceipt:
    """Adds a version. To correct a mistake, make it effective from the contract's first day."""
    return contracts.amend_terms(call, account_id, contract_id, body)


@contract_routes.write("/{contract_id}/withdraw", contracts.withdraw_terms)
def withdraw_terms(call: Calling, account_id: UUID, contract_id: UUID, body: Reason) -> Receipt:
    """Takes back one version that should never have been recorded."""
    return contracts.withdraw_terms(call, account_id, contract_id, body)


@contract_routes.write("/{contract_id}/corrections", contracts.correct_terms, creates=True)
def correct_terms(call: Calling, account_id: UUID, contract_id: UUID, body: Correction) -> ContractReceipt:
    """Replaces a proposed or confirmed version for all its days, with terms that are then confirmed."""
    return contracts.correct_terms(call, account_id, contract_id, body)


@contract_routes.write("/{contract_id}/reject", contracts.reject_terms)
def reject_terms(call: Calling, account_id: UUID, contract_id: UUID, body: Reason) -> Receipt:
    """Turns down proposed terms."""
    return contracts.reject_terms(call, account_id, contract_id, body)


@contract_routes.write("/{contract_id}/unread/{clause_id}/settle", contracts.settle_clause)
def settle_clause(
    call: Calling, account_id: UUID, contract_id: UUID, clause_id: str, body: ClauseSettlement
) -> Receipt:
    """Says that an unread clause is now among the terms, or is irrelevant."""
    return contracts.settle_clause(call, account_id, contract_id, clause_id, body)


@routes.write("/{account_id}/invoices", amounts.enter_invoice)
def enter_invoice(call: Calling, account_id: UUID, body: NewInvoice) -> Receipt:
    """Gives a month's fee, for terms whose credits are shares of the invoice."""
    return amounts.enter_invoice(call, account_id, body)


@routes.read("/{account_id}/invoices", amounts.list_invoices, past=True)
def list_invoices(call: Calling, account_id: UUID, window: Paging) -> Page[InvoiceView]:
    """The invoices that managers entered, oldest first."""
    return amounts.list_invoices(call, account_id, window)


@routes.write("/{account_id}/amounts", amounts.enter_amount)
def enter_amount(call: Calling, account_id: UUID, body: NewAmount) -> Receipt:
    """Gives a period's credit under a clause that no formula fits. A second manager approves it."""
    return amounts.enter_amount(call, account_id, body)


@routes.read("/{account_id}/amounts", amounts.list_amounts, past=True)
def list_amounts(call: Calling, account_id: UUID, window: Paging) -> Page[AmountView]:
    """The entered credits that stand, or wait for approval."""
    return amounts.list_amounts(call, account_id, window)


@routes.write("/{account_id}/amounts/{amount_id}/approve", amounts.approve_amount)
def approve_amount(call: Calling, account_id: UUID, amount_id: UUID) -> AmountReceipt:
    """Makes an entered credit owed, on a case of its own."""
    return amounts.approve_amount(call, account_id, amount_id)


product_routes = Routes("Products", prefix="/v1/products")


@product_routes.write("", products.put_product, creates=True)
def put_product(call: Calling, body: NewProduct) -> Upserted:
    """Records a product, or newer rates for the one with this name."""
    return products.put_product(call, body)


@product_routes.read("", products.list_products)
def list_products(call: Calling, window: Paging) -> Page[ProductView]:
    """The products, with their defect rates."""
    return products.list_products(call, window)


@product_routes.read("/{product_id}", products.get_product, past=True)
def read_product(call: Calling, product_id: UUID) -> ProductView:
    """One product, with its defect rate."""
    return products.get_product(call, product_id)
