"""Commitments, social-media risks, and merging and moving."""

from uuid import UUID

from api.rest.parameters import AsOf, Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import commitments, risks
from application.cases.commitments import (
    CommitmentChange,
    CommitmentReceipt,
    CommitmentView,
    Keeping,
    NewCommitment,
    PresetView,
)
from application.cases.risks import NewRisk, RiskView
from application.casework import merging_accounts as accounts
from application.casework import merging_cases, moving
from application.casework.lifecycle import WarnedReceipt
from application.casework.merging_accounts import AccountMerge
from application.casework.merging_cases import CaseMerge
from application.casework.moving import AccountMove, Move
from application.ledger.use_cases import Reason, Receipt
from domain.evidence import Evidence
from domain.messages import Message
from projections.paging import Page

commitment_routes = Routes("Commitments")

_ALL = "/cases/{case_id}/commitments"
_ONE = _ALL + "/{commitment_id}"


@commitment_routes.write(_ALL, commitments.make_commitment, creates=True)
def make_commitment(call: Calling, case_id: CaseId, body: NewCommitment) -> CommitmentReceipt:
    """Records our promise, a customer's deadline, or a regulator's."""
    return commitments.make_commitment(call, case_id, body)


@commitment_routes.read(_ALL, commitments.list_commitments, past=True)
def list_commitments(
    call: Calling, case_id: CaseId, window: Paging, as_of: AsOf = None
) -> Page[CommitmentView]:
    """What was promised on this case, and by when."""
    return commitments.list_commitments(call, case_id, window, as_of)


@commitment_routes.read(_ONE, commitments.get_commitment, past=True)
def read_commitment(
    call: Calling, case_id: CaseId, commitment_id: UUID, as_of: AsOf = None
) -> CommitmentView:
    """One promise or deadline, and how it stands."""
    return commitments.get_commitment(call, case_id, commitment_id, as_of)


@commitment_routes.write(_ONE, commitments.revise_commitment, method="PATCH")
def revise_commitment(
    call: Calling, case_id: CaseId, commitment_id: UUID, body: CommitmentChange
) -> CommitmentReceipt:
    """Only a manager moves a regulatory deadline."""
    return commitments.revise_commitment(call, case_id, commitment_id, body)


@commitment_routes.write(f"{_ONE}/keep", commitments.keep_commitment)
def keep_commitment(
    call: Calling, case_id: CaseId, commitment_id: UUID, body: Keeping | None = None
) -> Receipt:
    """Records that what was due has been done."""
    return commitments.keep_commitment(call, case_id, commitment_id, body or Keeping())


@commitment_routes.write(f"{_ONE}/cancel", commitments.cancel_commitment)
def cancel_commitment(call: Calling, case_id: CaseId, commitment_id: UUID, body: Reason) -> Receipt:
    """Only a manager cancels a regulatory deadline."""
    return commitments.cancel_commitment(call, case_id, commitment_id, body)


@commitment_routes.read("/deadline-presets", commitments.list_presets)
def list_deadline_presets(call: Calling, window: Paging) -> Page[PresetView]:
    """The policy's regulatory deadlines. They are not legal advice."""
    return commitments.list_presets(call, window)


risk_routes = Routes("Social-media risks", prefix="/v1/cases/{case_id}/social-media-risks")


@risk_routes.write("", risks.flag_risk, creates=True)
def flag_social_media_risk(call: Calling, case_id: CaseId, body: NewRisk) -> Receipt:
    """Records that the complaint is, or may become, public."""
    return risks.flag_risk(call, case_id, body)


@risk_routes.read("", risks.list_risks, past=True)
def list_social_media_risks(call: Calling, case_id: CaseId, window: Paging) -> Page[RiskView]:
    """The social-media risks flagged on this case."""
    return risks.list_risks(call, case_id, window)


@risk_routes.read("/{risk_id}", risks.get_risk, past=True)
def read_social_media_risk(call: Calling, case_id: CaseId, risk_id: UUID) -> RiskView:
    """One flagged risk, and whether it was cleared."""
    return risks.get_risk(call, case_id, risk_id)


@risk_routes.write("/{risk_id}/clear", risks.clear_risk)
def clear_social_media_risk(call: Calling, case_id: CaseId, risk_id: UUID, body: Reason) -> Receipt:
    """The post is gone, or there never was one. Its finding stays listed, as resolved."""
    return risks.clear_risk(call, case_id, risk_id, body)


merge_routes = Routes("Merging and moving")


@merge_routes.write("/cases/{case_id}/merge", merging_cases.merge_case)
def merge_case(call: Calling, case_id: CaseId, body: CaseMerge) -> WarnedReceipt:
    """Hands this case's facts and commitments to another case of the account, and closes it for good."""
    return merging_cases.merge_case(call, case_id, body)


@merge_routes.write("/accounts/{account_id}/merge", accounts.merge_account)
def merge_account(call: Calling, account_id: UUID, body: AccountMerge) -> WarnedReceipt:
    """Hands this account's names, contacts, contracts and cases to another. It cannot be undone."""
    return accounts.merge_account(call, account_id, body)


@merge_routes.write("/cases/{case_id}/move", moving.move_case)
def move_case(call: Calling, case_id: CaseId, body: AccountMove) -> WarnedReceipt:
    """Moves a case that was opened under the wrong account."""
    return moving.move_case(call, case_id, body)


@merge_routes.write("/cases/{case_id}/tickets/{ticket_id:path}/move", moving.move_ticket)
def move_ticket(call: Calling, case_id: CaseId, ticket_id: str, body: Move) -> WarnedReceipt:
    """An exclusion that holds its credit back goes with it."""
    return moving.move_ticket(call, case_id, ticket_id, body)


@merge_routes.write("/cases/{case_id}/outages/{outage_id:path}/move", moving.move_outage)
def move_outage(call: Calling, case_id: CaseId, outage_id: str, body: Move) -> WarnedReceipt:
    """An exclusion that holds its credit back goes with it."""
    return moving.move_outage(call, case_id, outage_id, body)


@merge_routes.write("/cases/{case_id}/messages/{message_id}/move", moving.move_filed)
def move_message(call: Calling, case_id: CaseId, message_id: UUID, body: Move) -> WarnedReceipt:
    """With its attachments. An exclusion that it triggered stays pending on this case."""
    return moving.move_filed(call, case_id, Message, message_id, body)


@merge_routes.write("/cases/{case_id}/evidence/{evidence_id}/move", moving.move_filed)
def move_evidence(call: Calling, case_id: CaseId, evidence_id: UUID, body: Move) -> WarnedReceipt:
    """Tickets and messages that were read from the file stay; move each by itself."""
    return moving.move_filed(call, case_id, Evidence, evidence_id, body)


@merge_routes.write(_ONE + "/move", moving.move_commitment)
def move_commitment(call: Calling, case_id: CaseId, commitment_id: UUID, body: Move) -> WarnedReceipt:
    """It keeps its id and its due time. A regulatory deadline needs a manager."""
    return moving.move_commitment(call, case_id, commitment_id, body)
