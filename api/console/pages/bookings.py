"""An account's transactions: entering one, and correcting, moving or retracting one that is filed."""

from uuid import UUID

from fastapi import Response

from api.console.addresses import action, page
from api.console.choosing import candidates, chosen_account, is_looking
from api.console.edits import change_of, values_in
from api.console.visits import Screen, Visit, go_to
from application.accounts.accounts import get_account
from application.finance import books
from application.ledger.use_cases import Reason
from domain.moments import day_of

_ALL = "/accounts/{account_id:uuid}/transactions"
_ONE = "/bookings/{entry_id:uuid}"


@page(_ALL, books.list_transactions)
def bookings_page(visit: Visit, account_id: UUID) -> Screen:
    listed = books.list_transactions(visit.call, visit.window, account_id)
    return Screen("correct/bookings.html", account=get_account(visit.call, account_id), entries=listed)


@action(_ALL + "/enter", books.correct_transaction, bookings_page)
def enter_booking(visit: Visit, account_id: UUID) -> Response:
    """The form has no field for billing's id, which would revise the entry that has it."""
    entered = books.add_transaction(visit.call, account_id, visit.sent.parse(books.NewTransaction))
    done = "recorded" if entered.outcome == "created" else "known_booking"
    return go_to("bookings_page", account_id=account_id, done=done)


@page(_ONE, books.correct_transaction)
def booking_page(visit: Visit, entry_id: UUID) -> Screen:
    entry = books.get_transaction(visit.call, entry_id)
    values = values_in(visit, entry, "type", "amount", "unit", "description", "category")
    values["date"] = day_of(entry.date).isoformat()
    return Screen("correct/booking.html", entry=entry, values=values, found=candidates(visit))


@action(_ONE + "/correct", books.correct_transaction, booking_page)
def correct_booking(visit: Visit, entry_id: UUID) -> Response:
    books.correct_transaction(visit.call, entry_id, change_of(visit.sent, books.TransactionCorrection))
    return go_to("booking_page", entry_id=entry_id, done="corrected")


@action(_ONE + "/move", books.correct_transaction, booking_page)
def move_booking(visit: Visit, entry_id: UUID) -> Screen | Response:
    if is_looking(visit):
        screen: Screen = booking_page(visit, entry_id)
        return screen
    account_id = None if visit.sent["intent"] == "unfile" else chosen_account(visit)
    books.correct_transaction(
        visit.call, entry_id, visit.sent.parse(books.TransactionCorrection, account_id=account_id)
    )
    return go_to("booking_page", entry_id=entry_id, done="moved")


@action(_ONE + "/retract", books.retract_transaction, booking_page)
def retract_booking(visit: Visit, entry_id: UUID) -> Response:
    books.retract_transaction(visit.call, entry_id, visit.sent.parse(Reason))
    return go_to("booking_page", entry_id=entry_id, done="retracted")
