"""Proposing money from a case's page, and what becomes of the offer."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action
from api.console.pages.cases import case_page
from api.console.pages.casework import back_to_case
from api.console.visits import Screen, Visit
from application.compensation import posting, proposing
from application.ledger.use_cases import Reason

_OFFER = "/cases/{case}/compensations/{offer_id:uuid}"


@action("/cases/{case}/compensations", proposing.propose, case_page)
def propose(visit: Visit, case: str) -> Screen | Response:
    sent = visit.sent
    # The form suggests a unit, which a remedy with no amount does not have.
    proposal = sent.parse(proposing.Proposal, unit=(sent["unit"] or None) if sent["amount"] else None)
    if sent["intent"] == "try":
        trial = proposing.try_proposal(visit.call, case, proposal)
        screen: Screen = case_page(visit, case)
        screen.context["trial"] = trial
        return screen
    proposing.propose(visit.call, case, proposal)
    return back_to_case(case, "proposed", "compensation")


@action(f"{_OFFER}/issue", posting.issue, case_page)
def issue(visit: Visit, case: str, offer_id: UUID) -> Response:
    posting.issue(visit.call, case, offer_id)
    return back_to_case(case, "issued", "compensation")


@action(f"{_OFFER}/drop", posting.withdraw, case_page)
def drop_offer(visit: Visit, case: str, offer_id: UUID) -> Response:
    drop = posting.decline if visit.sent["intent"] == "decline" else posting.withdraw
    drop(visit.call, case, offer_id, visit.sent.parse(posting.CompensationRemark))
    return back_to_case(case, anchor="compensation")


@action(f"{_OFFER}/reverse", posting.reverse, case_page)
def reverse_offer(visit: Visit, case: str, offer_id: UUID) -> Response:
    posting.reverse(visit.call, case, offer_id, visit.sent.parse(Reason))
    return back_to_case(case, anchor="compensation")
