from uuid import uuid4

import pytest

from domain.cases.case import (
    CaseAbsorbed,
    CaseAssigned,
    CaseClosed,
    CaseIsClosed,
    CaseIsOpen,
    CaseMerged,
    CaseMoved,
    CaseReopened,
    CaseRetitled,
    CaseWasMerged,
    Status,
)
from domain.model import ERASED
from tests.domain.cases.given import AGENT, given, recorded, refused

MERGED = (CaseClosed(outcome="merged"), CaseMerged(into_id=uuid4(), reason="The same complaint"))


@pytest.mark.parametrize(("key", "shown"), [("winch", "winch"), (None, "CL-7"), (ERASED, "CL-7")])
def test_case_without_a_key_of_its_own_goes_by_its_number(key, shown):
    assert given(key=key).key == shown


def test_open_case_closes_with_its_outcome():
    case = given()
    case.close(CaseClosed(outcome="upheld"), AGENT)
    assert recorded(case) == [CaseClosed(outcome="upheld")]
    assert (case.status, case.closing.event.outcome) == (Status.CLOSED, "upheld")


def test_closed_case_cannot_close_again():
    case = given(CaseClosed())
    with refused(CaseIsClosed, case):
        case.close(CaseClosed(), AGENT)


def test_reopened_case_has_no_outcome():
    case = given(CaseClosed(outcome="upheld"))
    case.reopen("It stalled again", AGENT)
    assert recorded(case) == [CaseReopened(reason="It stalled again")]
    assert (case.status, case.closing) == (Status.OPEN, None)


def test_open_case_cannot_reopen():
    case = given()
    with refused(CaseIsOpen, case):
        case.reopen(None, AGENT)


def test_only_a_new_title_is_recorded():
    case = given(CaseRetitled(title="The winch jams"))
    case.retitle("The winch jams", AGENT)
    case.retitle("The winch burns", AGENT)
    assert recorded(case) == [CaseRetitled(title="The winch burns")]


def test_only_a_change_of_owner_is_recorded():
    owner = uuid4()
    case = given(CaseAssigned(owner_id=owner))
    case.assign(owner, AGENT)
    case.assign(None, AGENT)
    assert recorded(case) == [CaseAssigned(owner_id=None)]


def test_moved_case_files_its_records_under_the_new_account():
    account = uuid4()
    case = given(CaseMoved(account_id=account, reason="The wrong customer"))
    assert [link.id for link in case.filing] == [case.id, account]


def test_merge_closes_an_open_case_and_is_recorded_on_both():
    case, survivor = given(), given()
    case.merge_into(survivor, "Twice", AGENT)
    assert recorded(case) == [CaseClosed(outcome="merged"), CaseMerged(into_id=survivor.id, reason="Twice")]
    assert recorded(survivor) == [CaseAbsorbed(case_ids=(case.id,), reason="Twice")]


def test_closed_case_keeps_its_outcome_when_merged():
    case, survivor = given(CaseClosed(outcome="upheld")), given()
    case.merge_into(survivor, "Twice", AGENT)
    assert recorded(case) == [CaseMerged(into_id=survivor.id, reason="Twice")]
    assert case.closing.event.outcome == "upheld"


def test_survivor_inherits_the_cases_that_were_merged_earlier():
    earlier = uuid4()
    case, survivor = given(CaseAbsorbed(case_ids=(earlier,), reason="Twice")), given()
    case.merge_into(survivor, "Three times", AGENT)
    assert survivor.absorbed == [case.id, earlier]


def test_case_cannot_merge_into_a_closed_one():
    case, survivor = given(), given(CaseClosed())
    with refused(CaseIsClosed, case, survivor):
        case.merge_into(survivor, "Twice", AGENT)


def test_case_cannot_merge_into_a_merged_one():
    case, survivor = given(), given(*MERGED)
    with refused(CaseWasMerged, case, survivor):
        case.merge_into(survivor, "Twice", AGENT)


def test_case_is_merged_only_once():
    case, survivor = given(*MERGED), given()
    with refused(CaseWasMerged, case, survivor):
        case.merge_into(survivor, "Twice", AGENT)


def test_merged_case_never_reopens():
    case = given(*MERGED)
    with refused(CaseWasMerged, case):
        case.reopen(None, AGENT)
