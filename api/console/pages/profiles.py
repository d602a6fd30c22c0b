"""Correcting an account and its contacts, and merging it into another."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page, url
from api.console.choosing import candidates, chosen_account, is_looking
from api.console.edits import change_of, values_in
from api.console.visits import Screen, Visit, go_to
from application.accounts import accounts, contacts
from application.casework import merging_accounts
from application.ledger.use_cases import Reason
from application.readers.rows import ContactRow
from domain.accounts.identifiers import require_reachable

_ACCOUNT = "/accounts/{account_id:uuid}"
_CONTACT = _ACCOUNT + "/contacts/{contact_id:uuid}"


@page(_ACCOUNT + "/edit", accounts.confirm_domain)
def edit_account_page(visit: Visit, account_id: UUID) -> Screen | Response:
    account = accounts.get_account(visit.call, account_id)
    if account.merged_into and visit.request.method == "GET":
        return go_to("edit_account_page", account_id=account.merged_into)
    return Screen(
        "correct/account.html",
        account=account,
        values=values_in(visit, account, *accounts.AccountChange.model_fields),
        contacts=[(one, values_in(visit, one, *ContactRow.model_fields)) for one in account.contacts],
        found=candidates(visit) if visit.sent["find"] else None,
    )


@action(_ACCOUNT + "/profile", accounts.confirm_domain, edit_account_page)
def change_account(visit: Visit, account_id: UUID) -> Response:
    accounts.change_account(visit.call, account_id, change_of(visit.sent, accounts.AccountChange))
    return go_to("account_page", account_id=account_id, done="corrected")


@action(_ACCOUNT + "/contacts", contacts.correct_contact, edit_account_page)
def add_contact(visit: Visit, account_id: UUID) -> Response:
    contact = visit.sent.parse(ContactRow)
    require_reachable(contact.email, contact.phone)
    accounts.add_contact(visit.call, account_id, contact)
    return go_to("edit_account_page", "contacts", account_id=account_id, done="recorded")


@action(_CONTACT + "/correct", contacts.correct_contact, edit_account_page)
def correct_contact(visit: Visit, account_id: UUID, contact_id: UUID) -> Response:
    correction = change_of(visit.sent, contacts.ContactCorrection)
    contacts.correct_contact(visit.call, account_id, contact_id, correction)
    return go_to("edit_account_page", "contacts", account_id=account_id, done="corrected")


@action(_CONTACT + "/remove", accounts.remove_contact, edit_account_page)
def remove_contact(visit: Visit, account_id: UUID, contact_id: UUID) -> Response:
    accounts.remove_contact(visit.call, account_id, contact_id, visit.sent.parse(Reason))
    return go_to("edit_account_page", "contacts", account_id=account_id, done="retracted")


@action(_ACCOUNT + "/merge", merging_accounts.merge_account, edit_account_page)
def merge_account(visit: Visit, account_id: UUID) -> Screen | Response:
    if is_looking(visit):
        screen: Screen | Response = edit_account_page(visit, account_id)
        return screen
    return merged_into(visit, account_id, chosen_account(visit))


def merged_into(visit: Visit, account_id: UUID, other_id: UUID) -> Screen | Response:
    request = visit.sent.parse(merging_accounts.AccountMerge, into=other_id)
    merged = merging_accounts.merge_account(visit.call, account_id, request)
    if merged.warnings:
        onward = url("account_page", account_id=merged.id)
        return Screen("warned.html", done="merged", warnings=merged.warnings, onward=onward)
    return go_to("account_page", account_id=merged.id, done="merged")
