from datetime import timedelta
from uuid import uuid4

import pytest

from domain.actors import Role
from domain.cases.case import CaseClosed, CaseIsClosed, CaseMoved
from domain.cases.compensations import (
    AlreadyIssued,
    CompensationApproved,
    CompensationDeclined,
    CompensationEnded,
    CompensationIssued,
    CompensationProposed,
    CompensationRejected,
    CompensationReversed,
    Compensations,
    CompensationSettled,
    CompensationWithdrawn,
    NotApproved,
    NotIssued,
)
from domain.refusals import NotFound
from tests.domain.cases.given import ACCOUNT, AGENT, MANAGER, NOW, given, recorded, refused, stamp

ID = uuid4()
AWARD = {"compensation_id": ID, "basis": "goodwill", "amount": 800, "unit": "USD"}

APPROVED_AT_ONCE = CompensationProposed(**AWARD, account_id=ACCOUNT, reason="Late", status="approved")
ESCALATED = CompensationProposed(**AWARD, account_id=ACCOUNT, reason="Late", status="escalated")
APPROVED = CompensationApproved(**AWARD)
ISSUED = CompensationIssued(**AWARD, account_id=ACCOUNT)
REVERSED = CompensationReversed(**AWARD, account_id=ACCOUNT, reason="Paid twice")
REJECTED = CompensationRejected(compensation_id=ID)
DECLINED = CompensationDeclined(compensation_id=ID)
WITHDRAWN = CompensationWithdrawn(compensation_id=ID)

HISTORY = {
    "escalated": [ESCALATED],
    "approved": [ESCALATED, APPROVED],
    "issued": [ESCALATED, APPROVED, ISSUED],
    "reversed": [ESCALATED, APPROVED, ISSUED, REVERSED],
    "rejected": [ESCALATED, REJECTED],
    "declined": [ESCALATED, APPROVED, DECLINED],
    "withdrawn": [ESCALATED, WITHDRAWN],
}
ENDED = ["reversed", "rejected", "declined", "withdrawn"]
NOT_ISSUED = ["escalated", "approved", *ENDED]
STEPS = {
    "approve": lambda case: Compensations.of(case).approve(APPROVED, MANAGER),
    "issue": lambda case: Compensations.of(case).issue(ID, None, AGENT),
    "withdraw": lambda case: Compensations.of(case).drop(WITHDRAWN, AGENT),
}


def test_proposal_within_the_limit_is_decided_by_its_proposer_alone():
    case = given()
    compensation = Compensations.of(case).propose(APPROVED_AT_ONCE, AGENT)
    assert recorded(case) == [APPROVED_AT_ONCE]
    assert (compensation.status, compensation.decided_alone_by) == ("approved", AGENT.actor.principal_id)


def test_escalated_proposal_is_decided_by_its_approver():
    case = given(ESCALATED)
    compensation = Compensations.of(case).get(ID)
    assert compensation.approver_id is None
    Compensations.of(case).approve(APPROVED, MANAGER)
    assert recorded(case) == [APPROVED]
    assert (compensation.approver_id, compensation.decided_alone_by) == (MANAGER.actor.principal_id, None)


def test_closed_case_takes_no_proposal():
    case = given(CaseClosed())
    with refused(CaseIsClosed, case):
        Compensations.of(case).propose(APPROVED_AT_ONCE, AGENT)


def test_escalated_compensation_cannot_be_issued():
    case = given(ESCALATED)
    with refused(NotApproved, case):
        Compensations.of(case).issue(ID, None, AGENT)


def test_issue_posts_what_was_approved_and_not_what_was_proposed():
    less = AWARD | {"amount": 600}
    case = given(ESCALATED, CompensationApproved(**less))
    Compensations.of(case).issue(ID, 41, AGENT)
    assert recorded(case) == [CompensationIssued(**less, account_id=ACCOUNT, assessed_at=41)]


def test_issue_posts_to_the_account_that_has_the_case_now_and_counts_against_both():
    account = uuid4()
    case = given(APPROVED_AT_ONCE, CaseMoved(account_id=account, reason="The accounts were merged"))
    Compensations.of(case).issue(ID, None, AGENT)
    assert recorded(case) == [CompensationIssued(**AWARD, account_id=account)]
    assert Compensations.of(case).get(ID).account_ids == {ACCOUNT, account}


def test_limits_count_a_compensation_from_its_latest_step():
    case, later = given(APPROVED_AT_ONCE), NOW + timedelta(days=40)
    Compensations.of(case).issue(ID, None, stamp(Role.AGENT, later))
    assert Compensations.of(case).get(ID).counted_at == later


@pytest.mark.parametrize("step", STEPS)
def test_issuing_is_final(step):
    case = given(*HISTORY["issued"])
    with refused(AlreadyIssued, case):
        STEPS[step](case)


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("status", ENDED)
def test_ended_compensation_does_not_come_back(status, step):
    case = given(*HISTORY[status])
    with refused(CompensationEnded, case):
        STEPS[step](case)


@pytest.mark.parametrize("step", STEPS)
def test_compensation_of_another_case_is_not_found(step):
    case = given()
    with refused(NotFound, case):
        STEPS[step](case)


@pytest.mark.parametrize("status", ["escalated", "approved"])
@pytest.mark.parametrize(("ending", "ended"), [(DECLINED, "declined"), (WITHDRAWN, "withdrawn")])
def test_compensation_can_be_dropped_until_it_is_issued(status, ending, ended):
    case = given(*HISTORY[status])
    Compensations.of(case).drop(ending, AGENT)
    assert recorded(case) == [ending]
    assert Compensations.of(case).get(ID).status == ended


@pytest.mark.parametrize("status", HISTORY)
def test_compensation_counts_until_it_ends_and_is_outstanding_until_it_is_issued(status):
    compensations = Compensations.of(given(*HISTORY[status]))
    assert compensations.get(ID).status == status
    assert compensations.get(ID).is_live == (status not in ENDED)
    assert bool(compensations.outstanding) == (status in ("escalated", "approved"))


def test_only_a_new_billing_reference_is_recorded():
    case = given(*HISTORY["issued"], CompensationSettled(compensation_id=ID, billing_reference="CN-1"))
    Compensations.of(case).settle(ID, "CN-1", MANAGER)
    Compensations.of(case).settle(ID, "CN-2", MANAGER)
    assert recorded(case) == [CompensationSettled(compensation_id=ID, billing_reference="CN-2")]
    assert Compensations.of(case).get(ID).status == "issued"


@pytest.mark.parametrize("status", NOT_ISSUED)
def test_only_an_issued_compensation_is_settled(status):
    case = given(*HISTORY[status])
    with refused(NotIssued, case):
        Compensations.of(case).settle(ID, "CN-1", MANAGER)


def test_reversal_takes_back_what_was_issued_even_on_a_closed_case():
    case = given(*HISTORY["issued"], CaseClosed())
    Compensations.of(case).reverse(ID, "Paid twice", MANAGER)
    assert recorded(case) == [REVERSED]


@pytest.mark.parametrize("status", NOT_ISSUED)
def test_only_an_issued_compensation_is_reversed(status):
    case = given(*HISTORY[status])
    with refused(NotIssued, case):
        Compensations.of(case).reverse(ID, "Paid twice", MANAGER)
