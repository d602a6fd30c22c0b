"""That a language model was asked about a text. What it proposed is recorded apart; replay never asks it."""

from typing import Literal
from uuid import UUID

from domain.events import Event
from domain.messages import Message, MessageEdited
from domain.model import Code
from domain.streams import Stream

Outcome = Literal["read", "read_in_part", "no_answer", "unusable"]
FAILURES: tuple[Outcome, ...] = ("no_answer", "unusable")

_OUTCOMES: dict[Outcome, str] = {
    "read": "read it",
    "read_in_part": "read only its start, as it is too long",
    "no_answer": "did not answer",
    "unusable": "gave an answer that could not be used",
}


class ModelAsked(Event):
    model: Code
    outcome: Outcome
    accepted: int = 0
    rejected: int = 0
    """Proposals whose quotation or figure is not in the text, or whose kind does not fit its writer."""

    def describe(self) -> str:
        counts = f" ({self.accepted} proposals accepted, {self.rejected} rejected)"
        return (
            f"The model {self.model} {_OUTCOMES[self.outcome]}{counts * bool(self.accepted or self.rejected)}"
        )


class MessageModelAsked(ModelAsked, name="message.model_asked"):
    text_version: int
    """Of the event that gave the message its words."""


class ContractModelAsked(ModelAsked, name="account.model_asked"):
    evidence_id: UUID


def text_version(message: Message) -> int:
    return [message.received, *message.entries(MessageEdited)][-1].originator_version


def asked_about_message(message: Message) -> MessageModelAsked | None:
    """About its words as they stand."""
    asked = (entry.event for entry in reversed(message.entries(MessageModelAsked)))
    return next((one for one in asked if one.text_version == text_version(message)), None)


def asked_about_contract(account: Stream, evidence_id: UUID | None) -> ContractModelAsked | None:
    asked = (entry.event for entry in reversed(account.entries(ContractModelAsked)))
    return next((one for one in asked if one.evidence_id == evidence_id), None)
