"""The forms on a case's page, but for money and files."""

from collections.abc import Sequence
from uuid import UUID

from fastapi import Response

from api.console.addresses import action
from api.console.pages.cases import case_page
from api.console.visits import Visit, go_to
from application.cases import commitments
from application.casework import lifecycle
from application.escalations import deciding
from application.findings import reviewing
from application.ledger.use_cases import Reason
from application.legal import guidance
from application.messages import messages


def back_to_case(case: str, done: str = "recorded", anchor: str = "") -> Response:
    return go_to("case_page", anchor, case=case, done=done)


def record_guidance(visit: Visit, case: str, answering: Sequence[UUID] = ()) -> None:
    sent = visit.sent
    # The form always names an exclusion, and guidance that does not rule on it must not.
    rules = bool(sent["exclusion_applies"])
    tickets = [id.strip() for id in sent["tickets"].split(",") if id.strip()]
    ticked = [name.removeprefix("answers-") for name in sent.fields if name.startswith("answers-")]
    request = sent.parse(
        guidance.NewGuidance,
        exclusion=(sent["exclusion"] or None) if rules else None,
        tickets=(tickets or None) if rules else None,
        answers=[*answering, *ticked],
    )
    guidance.give_guidance(visit.call, case, request)


@action("/cases/{case}/guidance", guidance.give_guidance, case_page)
def give_guidance(visit: Visit, case: str) -> Response:
    record_guidance(visit, case)
    return back_to_case(case, "guided", "guidance")


@action("/cases/{case}/messages", messages.correct_message, case_page)
def add_message(visit: Visit, case: str) -> Response:
    messages.post_message(visit.call, case, visit.sent.parse(messages.NewMessage))
    return back_to_case(case, anchor="messages")


@action("/cases/{case}/findings/{finding_id:uuid}", reviewing.confirm_finding, case_page)
def review_finding(visit: Visit, case: str, finding_id: UUID) -> Response:
    review = reviewing.dismiss_finding if visit.sent["intent"] == "dismiss" else reviewing.confirm_finding
    review(visit.call, case, finding_id, visit.sent.parse(Reason))
    return back_to_case(case, anchor="findings")


@action("/cases/{case}/escalations", deciding.ask, case_page)
def ask(visit: Visit, case: str) -> Response:
    deciding.ask(visit.call, case, visit.sent.parse(deciding.Question))
    return back_to_case(case, "asked", "questions")


@action("/cases/{case}/commitments", commitments.make_commitment, case_page)
def make_commitment(visit: Visit, case: str) -> Response:
    commitments.make_commitment(visit.call, case, visit.sent.parse(commitments.NewCommitment))
    return back_to_case(case, anchor="commitments")


@action("/cases/{case}/commitments/{commitment_id:uuid}/keep", commitments.keep_commitment, case_page)
def keep_commitment(visit: Visit, case: str, commitment_id: UUID) -> Response:
    commitments.keep_commitment(visit.call, case, commitment_id, commitments.Keeping())
    return back_to_case(case, anchor="commitments")


@action("/cases/{case}/owner", lifecycle.assign_case, case_page)
def assign_case(visit: Visit, case: str) -> Response:
    request = visit.sent.parse(lifecycle.Assignment, owner_id=visit.sent["owner_id"] or None)
    lifecycle.assign_case(visit.call, case, request)
    return back_to_case(case)


@action("/cases/{case}/close", lifecycle.close_case, case_page)
def close_case(visit: Visit, case: str) -> Response:
    closed = lifecycle.close_case(visit.call, case, visit.sent.parse(lifecycle.Closing))
    return back_to_case(case, "closed_with_commitments" if closed.warnings else "closed")


@action("/cases/{case}/reopen", lifecycle.reopen_case, case_page)
def reopen_case(visit: Visit, case: str) -> Response:
    lifecycle.reopen_case(visit.call, case, visit.sent.parse(lifecycle.Reopening))
    return back_to_case(case, "opened")
