"""A contract's terms: read beside the document, corrected, confirmed, amended or withdrawn."""

from contextlib import suppress
from uuid import UUID

from fastapi import Response

from api.console import fields, terms_form
from api.console.addresses import action, page
from api.console.pages.accounts import account_page
from api.console.visits import Screen, Visit, go_to
from api.rest.bodies import download
from application.accounts import contracts, suggested_terms
from application.accounts.accounts import get_account
from application.accounts.contracts import Amendment, ContractView, Correction, get_contract
from application.evidence import contract_files
from application.evidence.evidence import EvidenceView
from application.ledger.use_cases import Reason
from application.readers.ports import ReadOptions
from domain.accounts.suggested_terms import MOST_OPEN
from domain.refusals import InvalidInput, NotFound
from projections.paging import Window

_ALL = "/accounts/{account_id:uuid}/contracts"
_ONE = _ALL + "/{contract_id:uuid}"


@page(_ONE, get_contract)
def terms_page(visit: Visit, account_id: UUID, contract_id: UUID) -> Screen:
    contract = get_contract(visit.call, account_id, contract_id)
    suggested = suggested_terms.list_suggested_terms(visit.call, account_id, contract_id, Window(MOST_OPEN))
    return Screen(
        "terms/version.html",
        account=get_account(visit.call, account_id),
        contract=contract,
        terms=list(terms_form.shown_terms(contract.terms, contract.quotations)),
        suggestions=[(one, list(terms_form.shown_terms(one.term, ()))) for one in suggested.items],
        document=_document(visit, account_id, contract),
    )


@page(_ONE + "/edit", contracts.correct_terms)
def edit_terms_page(visit: Visit, account_id: UUID, contract_id: UUID) -> Screen:
    return _form(visit, account_id, get_contract(visit.call, account_id, contract_id))


@page(_ALL + "/new", contracts.correct_terms)
def new_terms_page(visit: Visit, account_id: UUID) -> Screen:
    return _form(visit, account_id, None)


@action(_ALL + "/upload", contract_files.upload_contract, account_page, upload=True)
def upload_contract(visit: Visit, account_id: UUID) -> Response:
    if visit.sent.file is None:
        raise InvalidInput("choose one to upload", "file")
    proposed = contract_files.upload_contract(visit.call, account_id, visit.sent.file, ReadOptions())
    return _back(account_id, proposed.id, "known_contract" if proposed.confirmed else "read")


@page(_ALL + "/files/{file_id:uuid}", contract_files.download_document)
def download_contract(visit: Visit, account_id: UUID, file_id: UUID) -> Response:
    file = contract_files.download_document(visit.call, account_id, file_id)
    return download(file.content, file.name.rpartition("/")[2])


@action(_ALL + "/enter", contracts.correct_terms, new_terms_page)
def enter_terms(visit: Visit, account_id: UUID) -> Screen | Response:
    if visit.sent["intent"] != "confirm":
        return _redrawn(visit, new_terms_page(visit, account_id))
    recorded = contracts.record_terms(visit.call, account_id, terms_form.terms_in(visit.sent.fields, None))
    return _back(account_id, recorded.id, "confirmed")


@action(_ONE + "/revise", contracts.correct_terms, edit_terms_page)
def revise_terms(visit: Visit, account_id: UUID, contract_id: UUID) -> Screen | Response:
    sent, call = visit.sent, visit.call
    if sent["intent"] not in ("correct", "amend"):
        return _redrawn(visit, edit_terms_page(visit, account_id, contract_id))
    terms = terms_form.terms_in(sent.fields, get_contract(call, account_id, contract_id).terms)
    if sent["intent"] == "correct":
        correction = sent.parse(Correction, terms=terms, entered=sent.ticked("entered"))
        return _back(
            account_id, contracts.correct_terms(call, account_id, contract_id, correction).id, "confirmed"
        )
    if not sent["effective_from"]:
        raise InvalidInput("is needed for an amendment", "effective_from")
    amended = contracts.amend_terms(call, account_id, contract_id, sent.parse(Amendment, terms=terms))
    return _back(account_id, amended.id, "confirmed")


@action(_ONE + "/confirm", contracts.confirm_terms, terms_page)
def confirm_terms(visit: Visit, account_id: UUID, contract_id: UUID) -> Response:
    contracts.confirm_terms(visit.call, account_id, contract_id)
    return _back(account_id, contract_id, "confirmed")


@action(_ONE + "/reject", contracts.reject_terms, terms_page)
def reject_terms(visit: Visit, account_id: UUID, contract_id: UUID) -> Response:
    contracts.reject_terms(visit.call, account_id, contract_id, visit.sent.parse(Reason))
    return go_to("account_page", "terms", account_id=account_id, done="rejected")


@action(_ONE + "/withdraw", contracts.withdraw_terms, terms_page)
def withdraw_terms(visit: Visit, account_id: UUID, contract_id: UUID) -> Response:
    contracts.withdraw_terms(visit.call, account_id, contract_id, visit.sent.parse(Reason))
    return go_to("account_page", "terms", account_id=account_id, done="withdrawn")


@action(_ONE + "/clauses/{clause_id}", contracts.settle_clause, terms_page)
def settle_clause(visit: Visit, account_id: UUID, contract_id: UUID, clause_id: str) -> Response:
    settlement = visit.sent.parse(contracts.ClauseSettlement)
    contracts.settle_clause(visit.call, account_id, contract_id, clause_id, settlement)
    return _back(account_id, contract_id, "recorded", "unread")


@action(_ONE + "/suggestions/{suggestion_id:uuid}/accept", suggested_terms.accept_term, terms_page)
def accept_term(visit: Visit, account_id: UUID, contract_id: UUID, suggestion_id: UUID) -> Response:
    corrected = suggested_terms.accept_term(visit.call, account_id, contract_id, suggestion_id)
    return _back(account_id, corrected.id, "recorded")


@action(_ONE + "/suggestions/{suggestion_id:uuid}/dismiss", suggested_terms.dismiss_term, terms_page)
def dismiss_term(visit: Visit, account_id: UUID, contract_id: UUID, suggestion_id: UUID) -> Response:
    suggested_terms.dismiss_term(visit.call, account_id, contract_id, suggestion_id, visit.sent.parse(Reason))
    return _back(account_id, contract_id, "recorded")


def _back(account_id: UUID, contract_id: UUID, done: str, anchor: str = "") -> Response:
    return go_to("terms_page", anchor, account_id=account_id, contract_id=contract_id, done=done)


def _document(visit: Visit, account_id: UUID, contract: ContractView | None) -> EvidenceView | None:
    with suppress(NotFound):
        if contract and contract.evidence_id:
            return contract_files.read_document(visit.call, account_id, contract.evidence_id)
    return None


def _form(visit: Visit, account_id: UUID, contract: ContractView | None) -> Screen:
    """The draft lives in the form alone. Nothing is recorded until it is confirmed."""
    stored = fields.values_of(terms_form.with_named_calendars(contract.terms)) if contract else {}
    return Screen(
        "terms/form.html",
        account=get_account(visit.call, account_id),
        contract=contract,
        document=_document(visit, account_id, contract),
        values=visit.sent.fields if visit.request.method == "POST" else stored,
        added=None,
        fields=fields,
        layout=terms_form,
    )


def _redrawn(visit: Visit, screen: Screen) -> Screen:
    """With one more row, if one was asked for."""
    if visit.sent["intent"].startswith("add:"):
        name = visit.sent["intent"].removeprefix("add:")
        added = screen.context["added"] = f"{name}.{len(fields.rows_in(visit.sent.fields, name))}"
        visit.sent.fields[added] = "kept"
    return screen
