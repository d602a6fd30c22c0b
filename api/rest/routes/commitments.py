from uuid import UUID

from api.rest.parameters import AsOf, Calling, CaseId, Paging
from api.rest.routing import Routes
from application.cases import commitments
from application.cases.commitments import (
    CommitmentChange,
    CommitmentReceipt,
    CommitmentView,
    Keeping,
    NewCommitment,
    PresetView,
)
from application.ledger.use_cases import Reason, Receipt
from projections.paging import Page

routes = Routes("Commitments")

_ALL = "/cases/{case_id}/commitments"
_ONE = _ALL + "/{commitment_id}"


@routes.write(_ALL, commitments.make_commitment, creates=True)
def make_commitment(call: Calling, case_id: CaseId, body: NewCommitment) -> CommitmentReceipt:
    """Records our promise, a customer's deadline, or a regulator's."""
    return commitments.make_commitment(call, case_id, body)


@routes.read(_ALL, commitments.list_commitments, past=True)
def list_commitments(
    call: Calling, case_id: CaseId, window: Paging, as_of: AsOf = None
) -> Page[CommitmentView]:
    """What was promised on this case, and by when."""
    return commitments.list_commitments(call, case_id, window, as_of)


@routes.read(_ONE, commitments.get_commitment, past=True)
def read_commitment(
    call: Calling, case_id: CaseId, commitment_id: UUID, as_of: AsOf = None
) -> CommitmentView:
    """One promise or deadline, and how it stands."""
    return commitments.get_commitment(call, case_id, commitment_id, as_of)


@routes.write(_ONE, commitments.revise_commitment, method="PATCH")
def revise_commitment(
    call: Calling, case_id: CaseId, commitment_id: UUID, body: CommitmentChange
) -> CommitmentReceipt:
    """Only a manager moves a regulatory deadline."""
    return commitments.revise_commitment(call, case_id, commitment_id, body)


@routes.write(f"{_ONE}/keep", commitments.keep_commitment)
def keep_commitment(
    call: Calling, case_id: CaseId, commitment_id: UUID, body: Keeping | None = None
) -> Receipt:
    """Records that what was due has been done."""
    return commitments.keep_commitment(call, case_id, commitment_id, body or Keeping())


@routes.write(f"{_ONE}/cancel", commitments.cancel_commitment)
def cancel_commitment(call: Calling, case_id: CaseId, commitment_id: UUID, body: Reason) -> Receipt:
    """Only a manager cancels a regulatory deadline."""
    return commitments.cancel_commitment(call, case_id, commitment_id, body)


@routes.read("/deadline-presets", commitments.list_presets)
def list_deadline_presets(call: Calling, window: Paging) -> Page[PresetView]:
    """The policy's regulatory deadlines. They are not legal advice."""
    return commitments.list_presets(call, window)
