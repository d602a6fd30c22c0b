"""Correcting, moving and retracting a case's messages, files and promises, and the case itself."""

from collections.abc import Sequence
from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page, url
from api.console.choosing import candidates, chosen_account, is_looking, sibling_cases
from api.console.edits import change_of, changed_in, values_in
from api.console.pages.casework import back_to_case
from api.console.visits import Screen, Visit, go_to
from application.cases import commitments
from application.cases.listing import get_case
from application.casework import lifecycle, merging_cases, moving
from application.evidence import evidence
from application.ledger.use_cases import Reason
from application.messages import messages
from domain.evidence import Evidence
from domain.messages import Message
from domain.refusals import InvalidInput
from domain.signals import Party
from projections.paging import WHOLE

_CASE = "/cases/{case}"
_MESSAGE = _CASE + "/messages/{message_id:uuid}"
_FILE = _CASE + "/files/{file_id:uuid}"
_PROMISE = _CASE + "/commitments/{commitment_id:uuid}"


def about_case(visit: Visit, template: str, case: str, /, **context: object) -> Screen:
    found = get_case(visit.call, case)
    return Screen(template, case=found, siblings=sibling_cases(visit, found), **context)


def on_to_case(case: object, done: str, warnings: Sequence[str], anchor: str = "") -> Screen | Response:
    """Warnings get a page of their own, since a passing notice could be missed."""
    if warnings:
        return Screen("warned.html", done=done, warnings=warnings, onward=url("case_page", anchor, case=case))
    return back_to_case(str(case), done, anchor)


def _require_filled(visit: Visit, *names: str) -> None:
    for name, text in changed_in(visit.sent).items():
        if name in names and not text:
            raise InvalidInput("is needed", name)


@page(_MESSAGE, messages.correct_message)
def message_page(visit: Visit, case: str, message_id: UUID) -> Screen:
    message = messages.get_message(visit.call, case, message_id)
    values = values_in(visit, message, "party", "text")
    return about_case(
        visit, "correct/message.html", case, message=message, values=values, parties=list(Party)
    )


@action(_MESSAGE + "/correct", messages.correct_message, message_page)
def correct_message(visit: Visit, case: str, message_id: UUID) -> Response:
    _require_filled(visit, "party", "text")
    messages.correct_message(visit.call, case, message_id, change_of(visit.sent, messages.MessageCorrection))
    return back_to_case(case, "corrected", "messages")


@action(_MESSAGE + "/move", moving.move_filed, message_page)
def move_message(visit: Visit, case: str, message_id: UUID) -> Screen | Response:
    move = visit.sent.parse(moving.Move)
    moved = moving.move_filed(visit.call, case, Message, message_id, move)
    return on_to_case(get_case(visit.call, move.to).id, "moved", moved.warnings, "messages")


@action(_MESSAGE + "/retract", messages.retract_message, message_page)
def retract_message(visit: Visit, case: str, message_id: UUID) -> Response:
    messages.retract_message(visit.call, case, message_id, visit.sent.parse(Reason))
    return back_to_case(case, "retracted", "messages")


@page(_FILE + "/filing", evidence.remove_evidence)
def file_page(visit: Visit, case: str, file_id: UUID) -> Screen:
    return about_case(visit, "correct/file.html", case, file=evidence.get_evidence(visit.call, case, file_id))


@action(_FILE + "/move", moving.move_filed, file_page)
def move_file(visit: Visit, case: str, file_id: UUID) -> Screen | Response:
    move = visit.sent.parse(moving.Move)
    moved = moving.move_filed(visit.call, case, Evidence, file_id, move)
    return on_to_case(get_case(visit.call, move.to).id, "moved", moved.warnings, "files")


@action(_FILE + "/remove", evidence.remove_evidence, file_page)
def remove_file(visit: Visit, case: str, file_id: UUID) -> Response:
    evidence.remove_evidence(visit.call, case, file_id, visit.sent.parse(Reason))
    return back_to_case(case, "retracted", "files")


@page(_CASE + "/promises", commitments.list_commitments)
def promises_page(visit: Visit, case: str) -> Screen:
    listed = commitments.list_commitments(visit.call, case, WHOLE).items
    promises = [(one, values_in(visit, one, "summary", "due_at")) for one in reversed(listed)]
    presets = [(one.id, one.title) for one in commitments.list_presets(visit.call, WHOLE).items]
    context = {"promises": promises, "presets": presets, "notice": commitments.NOT_LEGAL_ADVICE}
    return about_case(visit, "correct/promises.html", case, **context)


@action(_CASE + "/deadline", commitments.make_commitment, promises_page)
def set_deadline(visit: Visit, case: str) -> Response:
    if not visit.sent["preset"]:
        raise InvalidInput("Choose the rule.")
    commitments.make_commitment(visit.call, case, visit.sent.parse(commitments.NewCommitment))
    return go_to("promises_page", case=case, done="recorded")


@action(_PROMISE + "/correct", commitments.revise_commitment, promises_page)
def correct_promise(visit: Visit, case: str, commitment_id: UUID) -> Response:
    _require_filled(visit, "summary", "due_at")
    change = change_of(visit.sent, commitments.CommitmentChange)
    commitments.revise_commitment(visit.call, case, commitment_id, change)
    return go_to("promises_page", case=case, done="corrected")


@action(_PROMISE + "/move", moving.move_commitment, promises_page)
def move_promise(visit: Visit, case: str, commitment_id: UUID) -> Response:
    moved = moving.move_commitment(visit.call, case, commitment_id, visit.sent.parse(moving.Move))
    return go_to("promises_page", case=moved.id, done="moved")


@action(_PROMISE + "/cancel", commitments.cancel_commitment, promises_page)
def cancel_promise(visit: Visit, case: str, commitment_id: UUID) -> Response:
    commitments.cancel_commitment(visit.call, case, commitment_id, visit.sent.parse(Reason))
    return go_to("promises_page", case=case, done="retracted")


@page(_CASE + "/edit", lifecycle.change_case)
def edit_case_page(visit: Visit, case: str) -> Screen:
    return about_case(visit, "correct/case.html", case, found=candidates(visit))


@action(_CASE + "/title", lifecycle.change_case, edit_case_page)
def retitle_case(visit: Visit, case: str) -> Response:
    _require_filled(visit, "title")
    lifecycle.change_case(visit.call, case, change_of(visit.sent, lifecycle.CaseChange))
    return back_to_case(case, "corrected")


@action(_CASE + "/merge", merging_cases.merge_case, edit_case_page)
def merge_case(visit: Visit, case: str) -> Screen | Response:
    merged = merging_cases.merge_case(visit.call, case, visit.sent.parse(merging_cases.CaseMerge))
    return on_to_case(merged.id, "merged", merged.warnings)


@action(_CASE + "/account", moving.move_case, edit_case_page)
def move_case(visit: Visit, case: str) -> Screen | Response:
    if is_looking(visit):
        screen: Screen = edit_case_page(visit, case)
        return screen
    move = visit.sent.parse(moving.AccountMove, account_id=chosen_account(visit))
    return on_to_case(case, "moved", moving.move_case(visit.call, case, move).warnings)
