from typing import Any

from application.ledger.transaction import Transaction, reacts_to
from application.legal.questions import (
    ASK_ON_ACCOUNT,
    answer_questions,
    ask_legal_if_pending,
    ask_legal_to_record,
    exclusions_of,
    pass_questions_on,
    suggests_ruling,
)
from domain.accounts.account import Account, AccountRevised
from domain.accounts.contracts import ContractConfirmed, ContractRecorded, ContractWithdrawn
from domain.cases.case import Case, CaseAbsorbed, CaseMoved, CaseReopened
from domain.cases.legal import ExclusionRaised, LegalGuidanceReceived
from domain.cases.outages import OutageRecorded
from domain.cases.tickets import TicketLogged, Tickets, TicketState
from domain.events import Entry
from domain.evidence import Evidence, EvidenceLinked, EvidenceRead
from domain.links import LinkKind, Links
from domain.messages import (
    Message,
    MessageEdited,
    MessageLinked,
    MessageMarkAdded,
    MessageRead,
    MessageReceived,
)
from domain.names import ticket_key
from projections.dossier import Dossier
from projections.indexes.cases import open_cases_of

_CASES_REVIEWED_AT_ONCE = 50


@reacts_to(TicketState)
def review_ticket(tx: Transaction, entry: Entry[TicketState]) -> None:
    case = tx.get(Case, entry.originator_id)
    if isinstance(entry.event, TicketLogged) and entry.event.moved_from:
        pass_questions_on(tx, tx.get(Case, entry.event.moved_from), case)
    if Tickets.of(case).latest.get(ticket_key(entry.event.ticket_id)) is entry:
        ask_legal_if_pending(tx, case, only=entry.event)


@reacts_to(ExclusionRaised, OutageRecorded, CaseMoved, CaseAbsorbed, CaseReopened)
def review_case(tx: Transaction, entry: Entry[Any]) -> None:
    ask_legal_if_pending(tx, tx.get(Case, entry.originator_id))


@reacts_to(MessageReceived, MessageRead, MessageEdited, MessageLinked)
def review_channel_in_message(tx: Transaction, entry: Entry[Any]) -> None:
    message = tx.get(Message, entry.originator_id)
    if message.marks and message.marks.channels:
        for case in tx.get_many(Case, message.links.to(LinkKind.CASE)):
            ask_legal_if_pending(tx, case)


@reacts_to(MessageReceived, MessageRead, MessageEdited, MessageLinked, MessageMarkAdded)
def review_message_from_legal(tx: Transaction, entry: Entry[Any]) -> None:
    if suggests_ruling(message := tx.get(Message, entry.originator_id)):
        for case in tx.get_many(Case, message.links.to(LinkKind.CASE)):
            ask_legal_to_record(tx, case, message)


@reacts_to(CaseReopened)
def review_messages_from_legal(tx: Transaction, entry: Entry[CaseReopened]) -> None:
    case = tx.get(Case, entry.originator_id)
    for message in filter(suggests_ruling, Dossier(tx, case).messages):
        ask_legal_to_record(tx, case, message)


@reacts_to(EvidenceRead, EvidenceLinked)
def review_channel_in_file(tx: Transaction, entry: Entry[Any]) -> None:
    file = tx.get(Evidence, entry.originator_id)
    if file.reading and any(page.marks and page.marks.channels for page in file.reading.event.pages):
        for case in tx.get_many(Case, Links.of(file).to(LinkKind.CASE)):
            ask_legal_if_pending(tx, case)


@reacts_to(ContractRecorded, ContractConfirmed, ContractWithdrawn, AccountRevised)
def review_account(tx: Transaction, entry: Entry[Any]) -> None:
    if isinstance(entry.event, AccountRevised) and "purchase_channel" not in entry.event.changed:
        return
    if exclusions_of(account := tx.get(Account, entry.originator_id)):
        case_ids = open_cases_of(tx.db, account.id)
        for case in tx.get_many(Case, case_ids[-_CASES_REVIEWED_AT_ONCE:]):
            ask_legal_if_pending(tx, case)
        if len(case_ids) > _CASES_REVIEWED_AT_ONCE:
            tx.enqueue(ASK_ON_ACCOUNT, entry.position, {"account_id": str(account.id)})


@reacts_to(LegalGuidanceReceived)
def answer_with_guidance(tx: Transaction, entry: Entry[LegalGuidanceReceived]) -> None:
    answer_questions(tx, case := tx.get(Case, entry.originator_id), entry)
    # What the ruling left out is asked again.
    if entry.event.ruled:
        ask_legal_if_pending(tx, case)
