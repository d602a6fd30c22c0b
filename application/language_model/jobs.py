"""The model is asked in the worker, outside any transaction, once for each text."""

from collections.abc import Callable
from typing import Any
from uuid import UUID

from pydantic import ValidationError

from application.accounts.suggested_terms import TermProposal, pages_of, suggest_in
from application.findings.marking import mark_source
from application.jobs import RetryLater, handles
from application.language_model.asking import Answers, as_mark, ask_about_contract, ask_about_message
from application.language_model.ports import LanguageModel, Proposed
from application.ledger.job_queue import Job
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Call, Receipt, command
from domain.accounts.account import Account
from domain.actors import Role
from domain.links import LinkKind
from domain.messages import Message
from domain.model import ERASED
from domain.model_readings import (
    ContractModelAsked,
    MessageModelAsked,
    ModelAsked,
    asked_about_contract,
    asked_about_message,
    text_version,
)
from domain.refusals import InvalidInput
from domain.streams import Stream

ASK_ABOUT_MESSAGE = "model.read_message"
ASK_ABOUT_CONTRACT = "model.read_contract"


def is_for_the_model(message: Message) -> bool:
    """Talk that is on no case never leaves the machine."""
    is_meant = not (message.retracted or message.received.event.automatic) and message.text not in (
        "",
        ERASED,
    )
    asked = asked_about_message(message)
    return is_meant and bool(message.links.to(LinkKind.CASE)) and not _is_done(asked)


@handles(ASK_ABOUT_MESSAGE, needs=LanguageModel, one_at_a_time=True)
def ask_model_about_message(call: Call, job: Job) -> None:
    model: LanguageModel = call.ledger.ports[LanguageModel]
    with call.ledger.reading(call.caller) as ledger:
        message = ledger.get(Message, UUID(job.key))
    if is_for_the_model(message):
        answers = ask_about_message(model, message.texts[0].text, message.party)
        _take_marks(call, message.id, text_version(message), model.name, answers)
        _retry_without(answers)


@handles(ASK_ABOUT_CONTRACT, needs=LanguageModel, one_at_a_time=True)
def ask_model_about_contract(call: Call, job: Job) -> None:
    model: LanguageModel = call.ledger.ports[LanguageModel]
    account_id, document = UUID(job.payload["account_id"]), UUID(job.key)
    with call.ledger.reading(call.caller) as ledger:
        asked, pages = (
            asked_about_contract(ledger.get(Account, account_id), document),
            pages_of(ledger, document),
        )
    if not _is_done(asked) and any(page not in ("", ERASED) for page in pages):
        answers = ask_about_contract(model, pages)
        _take_terms(call, account_id, document, model.name, answers)
        _retry_without(answers)


@command(Role.SYSTEM)
def _take_marks(tx: Transaction, message_id: UUID, version: int, model: str, answers: Answers) -> Receipt:
    message = tx.get(Message, message_id)
    if is_for_the_model(message) and text_version(message) == version:
        tally = _take(answers, lambda one: mark_source(tx, message, as_mark(one, message.party, model)))
        asked = MessageModelAsked(model=model, text_version=version, **tally)
        _record(tx, message, asked, asked_about_message(message))
    return Receipt(id=message_id)


@command(Role.SYSTEM)
def _take_terms(tx: Transaction, account_id: UUID, document: UUID, model: str, answers: Answers) -> Receipt:
    account = tx.get(Account, account_id)
    if not _is_done(earlier := asked_about_contract(account, document)):
        tally = _take(
            answers, lambda one: suggest_in(tx, account, document, TermProposal(**one, model=model))
        )
        _record(tx, account, ContractModelAsked(model=model, evidence_id=document, **tally), earlier)
    return Receipt(id=account_id)


def _take(answers: Answers, take: Callable[[Proposed], object]) -> dict[str, Any]:
    rejected = 0
    for proposed in answers.proposals:
        try:
            take(proposed)
        except (InvalidInput, ValidationError):
            rejected += 1
    return {"outcome": answers.outcome, "accepted": len(answers.proposals) - rejected, "rejected": rejected}


def _record(tx: Transaction, stream: Stream, asked: ModelAsked, earlier: ModelAsked | None) -> None:
    if asked != earlier:
        stream.record(asked, tx.by)
        tx.save(stream)


def _is_done(asked: ModelAsked | None) -> bool:
    return asked is not None and asked.outcome != "no_answer"


def _retry_without(answers: Answers) -> None:
    if answers.outcome == "no_answer":
        raise RetryLater("model_did_not_answer")
