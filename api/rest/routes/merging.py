from uuid import UUID

from api.rest.parameters import Calling, CaseId
from api.rest.routing import Routes
from application.accounts import merging as accounts
from application.accounts.merging import AccountMerge
from application.cases import merging, moving
from application.cases.lifecycle import WarnedReceipt
from application.cases.merging import CaseMerge
from application.cases.moving import AccountMove, Move
from domain.evidence.evidence import Evidence
from domain.messages.message import Message

routes = Routes("Merging and moving")


@routes.write("/cases/{case_id}/merge", merging.merge_case)
def merge_case(call: Calling, case_id: CaseId, body: CaseMerge) -> WarnedReceipt:
    """Hands this case's facts and commitments to another case of the account, and closes it for good."""
    return merging.merge_case(call, case_id, body)


@routes.write("/accounts/{account_id}/merge", accounts.merge_account)
def merge_account(call: Calling, account_id: UUID, body: AccountMerge) -> WarnedReceipt:
    """Hands this account's names, contacts, contracts and cases to another. It cannot be undone."""
    return accounts.merge_account(call, account_id, body)


@routes.write("/cases/{case_id}/move", moving.move_case)
def move_case(call: Calling, case_id: CaseId, body: AccountMove) -> WarnedReceipt:
    """Moves a case that was opened under the wrong account."""
    return moving.move_case(call, case_id, body)


@routes.write("/cases/{case_id}/tickets/{ticket_id:path}/move", moving.move_ticket)
def move_ticket(call: Calling, case_id: CaseId, ticket_id: str, body: Move) -> WarnedReceipt:
    """An exclusion that holds its credit back goes with it."""
    return moving.move_ticket(call, case_id, ticket_id, body)


@routes.write("/cases/{case_id}/outages/{outage_id:path}/move", moving.move_outage)
def move_outage(call: Calling, case_id: CaseId, outage_id: str, body: Move) -> WarnedReceipt:
    """An exclusion that holds its credit back goes with it."""
    return moving.move_outage(call, case_id, outage_id, body)


@routes.write("/cases/{case_id}/messages/{message_id}/move", moving.move_filed)
def move_message(call: Calling, case_id: CaseId, message_id: UUID, body: Move) -> WarnedReceipt:
    """With its attachments. An exclusion that it triggered stays pending on this case."""
    return moving.move_filed(call, case_id, Message, message_id, body)


@routes.write("/cases/{case_id}/evidence/{evidence_id}/move", moving.move_filed)
def move_evidence(call: Calling, case_id: CaseId, evidence_id: UUID, body: Move) -> WarnedReceipt:
    """Tickets and messages that were read from the file stay; move each by itself."""
    return moving.move_filed(call, case_id, Evidence, evidence_id, body)
