"""A new case, for a new or a known customer."""

from fastapi import Response

from api.console.addresses import action, page
from api.console.choosing import candidates, is_looking
from api.console.pages.corrections import on_to_case
from api.console.visits import Screen, Visit
from application.accounts.candidates import find_candidates
from application.casework.intake import Intake, take_complaint

_NEW = "new"


@page("/new-case", take_complaint)
def new_case_page(visit: Visit) -> Screen:
    return Screen("intake.html", found=candidates(visit))


@action("/new-case/open", take_complaint, new_case_page)
def open_new_case(visit: Visit) -> Screen | Response:
    if is_looking(visit):
        screen: Screen = new_case_page(visit)
        return screen
    choice = visit.sent["account_id"]
    intake = visit.sent.parse(
        Intake, is_new=choice == _NEW, account_id=None if choice in ("", _NEW) else choice
    )
    opened = take_complaint(visit.call, intake)
    return on_to_case(opened.id, "opened", [opened.erased] if opened.erased else [])


@action("/look-up", find_candidates, new_case_page)
def look_up(visit: Visit) -> Screen:
    """The choices alone, for the script. It is a POST so that no name or number stands in an address."""
    return Screen("candidates.html", found=candidates(visit))
