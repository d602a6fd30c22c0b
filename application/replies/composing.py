"""Turns what an author gives into the content that is checked, approved and sent."""

from typing import Annotated, Any
from uuid import UUID

from pydantic import BeforeValidator, Field

from application.ledger.reading import Reading
from application.replies.reading_ahead import Reader
from application.replies.recipients import origin_of
from domain.delivery.channels import (
    CHAT_LENGTH,
    Channel,
    as_chat,
    channel_name,
    chat_length,
    delivered_by,
    is_public,
    parse_address,
)
from domain.messages import Message
from domain.model import ERASED, Code, Line, Model, Prose
from domain.refusals import InvalidInput
from domain.replies.checks import read_text
from domain.replies.events import Content
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.rules import ReplyRules
from projections.dossier import Dossier

_MAX_ECHOED_SUBJECT = 200


def _spelled(value: Any) -> Any:
    return value.strip().lower().replace("-", "_").replace(" ", "_") if isinstance(value, str) else value


Kind = Annotated[ReplyKind, BeforeValidator(_spelled), Field(examples=["holding"])]


class NewReply(Model):
    kind: Kind
    channel: Code = Field(
        description="`email`, `slack` and `telegram` are delivered. On any other, a person carries it over.",
        examples=["email"],
    )
    to: Line = Field(examples=["ann@example.com"])
    text: Prose = Field(examples=["We are still looking into this, and I will write again on Friday."])
    subject: Line | None = Field(default=None, description="By default that of the mail that it answers.")
    public: bool = Field(default=False, description="Anyone can read it. Some kinds and channels imply it.")
    answers: UUID | None = Field(
        default=None, description="The message to thread under. By default the recipient's latest."
    )


def compose(ledger: Reading, reader: Reader, dossier: Dossier, request: NewReply) -> Content:
    channel = channel_name(request.channel)
    to = parse_address(channel, request.to)
    subject = one_line(request.subject) if request.subject else None
    by = delivered_by(channel)
    if by and by in CHAT_LENGTH and (length := chat_length(as_chat(subject, request.text))) > CHAT_LENGTH[by]:
        most = CHAT_LENGTH[by]
        raise InvalidInput(f"has {length:,} characters, and a {by} message holds {most:,}", "text")
    answered = _answered(dossier, channel, to, request.answers)
    default_subject = None
    if by is Channel.EMAIL and not subject:
        default_subject = reader(
            _first_sound, _usual_subjects(dossier, answered), request.kind, ledger.rules.replies
        )
    return Content(
        kind=request.kind,
        channel=channel,
        to=to,
        subject=subject,
        default_subject=default_subject,
        text=request.text,
        public=request.public or KINDS[request.kind].public or is_public(channel),
        answers=answered.id if answered else None,
    )


def one_line(text: str) -> str:
    return " ".join(text.split())


def _answered(dossier: Dossier, channel: str, to: str, message_id: UUID | None) -> Message | None:
    if message_id is None:
        return next((m for m in reversed(dossier.customer_messages) if _is_from(m, channel, to)), None)
    if found := next((message for message in dossier.messages if message.id == message_id), None):
        return found
    raise InvalidInput("is not a message of this case", "answers")


def _is_from(message: Message, channel: str, to: str) -> bool:
    came_by, address = origin_of(message)
    return came_by == channel and (address or "").casefold() == to.casefold()


def _usual_subjects(dossier: Dossier, answered: Message | None) -> list[str]:
    theirs = one_line((answered and answered.received.event.subject) or "")[:_MAX_ECHOED_SUBJECT]
    echo = theirs if theirs.casefold().startswith("re:") else f"Re: {theirs}"
    return [*([echo] if theirs and theirs != ERASED else []), f"Your case {dossier.case.key}"]


def _first_sound(subjects: list[str], kind: ReplyKind, rules: ReplyRules) -> str:
    """The author did not choose it, so it is never one that the checks would hold against the reply."""
    for subject in subjects:
        read = read_text("", kind, rules, subject, subject_counts=False)
        if read.is_harmless and not read.wording_problems():
            return subject
    return "Your case"
