"""A complaint as it is taken down: the customer, the case and what they said, all or none."""

from typing import Any
from uuid import UUID

from pydantic import ConfigDict, Field

from application.accounts.candidates import candidates_for
from application.accounts.matching import record_row, surviving, take_contact
from application.cases.opening import OpenedCase, start_case
from application.ledger.callers import CASEWORKERS
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, command, use_case
from application.messages.intake import take_message
from application.readers.marking import Marker
from application.readers.rows import AccountRow, ContactRow, MessageRow
from domain.accounts.account import Account, AccountKind
from domain.accounts.identifiers import require_reachable
from domain.model import Code, Line, Model, Prose
from domain.refusals import InvalidInput, RuleBroken
from domain.signals import Marks, Party

_EXAMPLE: dict[str, Any] = {
    "name": "Noor Haddad",
    "kind": "person",
    "phone": "+44 7700 900456",
    "is_new": True,
    "title": "Charged twice in May",
    "text": "You took the May payment twice. I want it back by Friday.",
    "channel": "phone",
}


class CustomerMayBeKnown(RuleBroken):
    pass


class Intake(Model):
    model_config = ConfigDict(json_schema_extra={"examples": [dict(_EXAMPLE)]})

    account_id: UUID | None = Field(default=None, description="A known customer.")
    is_new: bool = Field(default=False, description="Opens an account even if a known one is like it.")
    name: Line | None = Field(default=None, description="The customer's. Needed for a new one.")
    kind: AccountKind | None = None
    contact: Line | None = Field(default=None, description="Who speaks for an organisation.")
    email: Line | None = None
    phone: Line | None = None
    postcode: Line | None = None
    keep_contact: bool = Field(default=False, description="Adds these details to a known customer.")
    title: Line
    text: Prose | None = Field(default=None, description="What the customer said.")
    channel: Code | None = None
    is_mine: bool = Field(default=False, description="The caller becomes the case's owner.")


class IntakeReceipt(OpenedCase):
    account_id: UUID


@use_case(*CASEWORKERS)
def take_complaint(call: Call, intake: Intake) -> IntakeReceipt:
    marks = Marker(call.ledger).message(None, intake.text, Party.CUSTOMER, False) if intake.text else None
    return _take_complaint(call, intake, marks)


@command(*CASEWORKERS)
def _take_complaint(tx: Transaction, intake: Intake, marks: Marks | None) -> IntakeReceipt:
    require_reachable(intake.email, intake.phone)
    account = _known(tx, intake.account_id, intake) if intake.account_id else _opened(tx, intake)
    case = tx.about(start_case(tx, account.id, intake.title))
    if intake.is_mine:
        case.assign(tx.by.actor.principal_id, tx.by)
        tx.save(case)
    if intake.text and marks:
        said = MessageRow(
            text=intake.text,
            author=_speaker(intake, account),
            sender=intake.email,
            channel=intake.channel,
            occurred_at=tx.now,
        )
        take_message(tx, said, Party.CUSTOMER, marks, case.filing, is_typed=True)
    return IntakeReceipt(id=case.id, key=case.key, account_id=account.id)


def _known(tx: Transaction, account_id: UUID, intake: Intake) -> Account:
    if intake.is_new:
        raise InvalidInput("is for a known customer; leave out either it or is_new", "account_id")
    account = surviving(tx, account_id)
    if intake.keep_contact and (intake.contact or intake.email or intake.phone or intake.postcode):
        take_contact(account, _details(intake, _speaker(intake, account)), tx.by)
        tx.save(account)
    return account


def _opened(tx: Transaction, intake: Intake) -> Account:
    if intake.name is None:
        raise InvalidInput("is needed for a new customer", "name")
    if not intake.is_new and candidates_for(tx, _details(intake, intake.name)).items:
        raise CustomerMayBeKnown(
            "This may be a customer that we know. Choose their account, or say that they are new."
        )
    contact = _details(intake, intake.contact or (intake.name if intake.kind == "person" else None))
    return record_row(tx, None, AccountRow(name=intake.name, kind=intake.kind, contacts=(contact,)))[0]


def _details(intake: Intake, name: str | None) -> ContactRow:
    return ContactRow(name=name, email=intake.email, phone=intake.phone, postcode=intake.postcode)


def _speaker(intake: Intake, account: Account) -> str | None:
    return intake.contact or (account.name if account.is_person else None)
