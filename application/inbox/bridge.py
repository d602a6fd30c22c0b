"""The generic webhook, for any channel that a small program can relay."""

from typing import Annotated

from pydantic import AfterValidator, AwareDatetime, Field

from application.inbox.ports import Arrival, Deletion
from application.inbox.receiving import Received, receive
from application.ledger.use_cases import Call, use_case
from application.messages.intake import source_fingerprint
from application.readers.rows import MessageRow
from domain.actors import Role
from domain.delivery.channels import Channel, channel_name
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment, parse_moment
from domain.refusals import InvalidInput
from domain.routing.speakers import Proof
from domain.signals import Party

_MAX_SOURCE_ID = 500

ChannelName = Annotated[Code, AfterValidator(channel_name)]


class BridgeMessage(Model):
    source: ChannelName = Field(description="The channel's name.", examples=["whatsapp"])
    conversation_id: Line = Field(examples=["351910000000"])
    message_id: Line = Field(description="Unique in its conversation.", examples=["m-1042"])
    sender: Line = Field(description="An address or id.", examples=["ines@harbour.example"])
    text: Prose | None = Field(default=None, description="Needed unless `deleted`.", examples=["Any news?"])
    occurred_at: Moment | None = None
    party: Party | None = Field(default=None, description="Believed, so never take it from the writer.")
    case: Line | None = Field(default=None, description="An id or key. If unknown, the message waits.")
    author: Line | None = Field(default=None, examples=["Ines Duarte"])
    subject: Prose | None = None
    in_reply_to: Line | None = Field(default=None, description="A `message_id` of this conversation.")
    automatic: bool = False
    edited_at: Annotated[AwareDatetime, AfterValidator(parse_moment)] | None = Field(
        default=None, description="Puts edits in order."
    )
    deleted: bool = False


@use_case(Role.BRIDGE, Role.OPERATOR)
def relay(call: Call, message: BridgeMessage) -> Received:
    source_id = _source_id(message, message.message_id)
    if message.deleted:
        return receive(call, Deletion(message.source, source_id, message.sender))
    if message.text is None:
        raise InvalidInput("is needed, unless the message is deleted", "text")
    parent = _source_id(message, message.in_reply_to) if message.in_reply_to else None
    row = MessageRow(
        **message.model_dump(
            include={"text", "sender", "occurred_at", "party", "author", "subject", "automatic"}
        ),
        channel=message.source,
        conversation=message.conversation_id,
        source_id=source_id,
        in_reply_to=parent,
    )
    arrival = Arrival(
        row,
        Proof.UNCHECKED,
        parents=(parent,) if parent else (),
        is_direct=True,
        case=message.case,
        is_revision=True,
        revised_at=message.edited_at,
    )
    return receive(call, arrival)


def _source_id(message: BridgeMessage, message_id: str) -> str:
    if message.source == Channel.EMAIL and message_id.startswith("<"):
        return message_id
    # Escaped, so that `a:b` with `c` is not `a` with `b:c`.
    joined = f"{message.conversation_id.replace('%', '%25').replace(':', '%3A')}:{message_id}"
    return joined if len(joined) <= _MAX_SOURCE_ID else source_fingerprint(message.source, joined)
