from uuid import uuid4

import pytest

from domain.cases.escalations import (
    EXCLUSION,
    MONEY,
    QUESTION,
    SUGGESTION,
    AlreadyDecided,
    EscalationAnswered,
    EscalationApproved,
    EscalationRaised,
    EscalationRejected,
    Escalations,
    EscalationWithdrawn,
    NeedsLegalGuidance,
)
from domain.refusals import NotFound
from tests.domain.cases.given import AGENT, LEGAL, MANAGER, given, recorded, refused

ID = uuid4()
ENDINGS = {
    "approved": EscalationApproved(escalation_id=ID),
    "rejected": EscalationRejected(escalation_id=ID),
    "withdrawn": EscalationWithdrawn(escalation_id=ID),
    "answered": EscalationAnswered(escalation_id=ID, guidance_id=uuid4()),
}


def raised(topic=QUESTION, escalation_id=ID, to="manager", **fields):
    return EscalationRaised(escalation_id=escalation_id, to=to, topic=topic, reason="May we?", **fields)


def asked_of_legal(topic=EXCLUSION, **fields):
    return raised(topic, to="legal", subject="misuse", **fields)


def test_question_is_open_once_asked():
    case = given()
    question = Escalations.of(case).ask(raised(), AGENT)
    assert recorded(case) == [raised()]
    assert Escalations.of(case).open == [question]


@pytest.mark.parametrize("status", ENDINGS)
def test_decision_takes_an_escalation_out_of_its_queue(status):
    case = given(raised())
    Escalations.of(case).end(ENDINGS[status], MANAGER)
    assert recorded(case) == [ENDINGS[status]]
    assert (Escalations.of(case).get(ID).status, Escalations.of(case).open) == (status, [])


def test_decision_on_money_names_the_compensation():
    compensation = uuid4()
    case = given(raised(MONEY, compensation_id=compensation))
    Escalations.of(case).end(ENDINGS["approved"], MANAGER)
    assert recorded(case) == [EscalationApproved(escalation_id=ID, compensation_id=compensation)]


@pytest.mark.parametrize("status", ENDINGS)
def test_escalation_is_decided_only_once(status):
    case = given(raised(), ENDINGS[status])
    with refused(AlreadyDecided, case):
        Escalations.of(case).end(ENDINGS["approved"], MANAGER)


def test_escalation_of_another_case_is_not_found():
    case = given()
    with refused(NotFound, case):
        Escalations.of(case).end(ENDINGS["approved"], MANAGER)


@pytest.mark.parametrize("topic", [EXCLUSION, SUGGESTION])
@pytest.mark.parametrize("status", ["approved", "rejected", "withdrawn"])
def test_nothing_but_guidance_settles_a_question_on_a_ruling(topic, status):
    case = given(asked_of_legal(topic))
    with refused(NeedsLegalGuidance, case):
        Escalations.of(case).end(ENDINGS[status], MANAGER)


@pytest.mark.parametrize("topic", [EXCLUSION, SUGGESTION])
def test_guidance_settles_a_question_on_a_ruling(topic):
    case = given(asked_of_legal(topic))
    Escalations.of(case).end(ENDINGS["answered"], LEGAL)
    assert recorded(case) == [ENDINGS["answered"]]


def test_subject_is_raised_once_whatever_became_of_it():
    case = given(raised("sla", subject="T-1 response"), ENDINGS["rejected"])
    again = Escalations.of(case).ask(raised("sla", uuid4(), subject="t-1 Response"), AGENT)
    assert (again.id, recorded(case)) == (ID, [])


def test_questions_with_no_subject_are_each_raised():
    case, second = given(raised()), raised(escalation_id=uuid4())
    Escalations.of(case).ask(second, AGENT)
    assert recorded(case) == [second]


def test_exclusion_may_come_up_again_for_other_tickets():
    case = given(asked_of_legal(tickets=["T-1"]), ENDINGS["answered"])
    second = asked_of_legal(escalation_id=uuid4(), tickets=["T-2"])
    Escalations.of(case).ask(second, AGENT)
    assert recorded(case) == [second]


def test_question_on_the_whole_case_covers_every_ticket_for_that_exclusion():
    escalations = Escalations.of(given(asked_of_legal()))
    assert escalations.is_asking("misuse")
    assert escalations.is_asking("misuse", "T-9")
    assert not escalations.is_asking("force_majeure")


def test_question_on_some_tickets_covers_only_those():
    escalations = Escalations.of(given(asked_of_legal(tickets=["T-1", "T-2"])))
    assert escalations.is_asking("misuse", "t1")
    assert not escalations.is_asking("misuse", "T-1", "T-3")
    assert not escalations.is_asking("misuse")


def test_question_for_legal_leaves_with_its_ticket():
    case = given(asked_of_legal(tickets=["T-1"]))
    escalations = Escalations.of(case)
    escalations.hand_over(escalations.get(ID), AGENT)
    assert [type(event) for event in recorded(case)] == [EscalationWithdrawn]
    assert not escalations.is_asking("misuse", "T-1")


def test_answered_question_is_not_handed_over():
    case = given(asked_of_legal(), ENDINGS["answered"])
    escalations = Escalations.of(case)
    with refused(AlreadyDecided, case):
        escalations.hand_over(escalations.get(ID), AGENT)
