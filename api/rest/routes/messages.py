from uuid import UUID

from api.rest.parameters import Calling, CaseId, Paging
from api.rest.routing import Routes
from application.ledger.use_cases import Reason, Receipt, Upserted
from application.messages import messages
from application.messages.messages import MessageCorrection, MessageView, NewMessage
from projections.paging import Page

routes = Routes("Messages", prefix="/v1/cases/{case_id}/messages")


@routes.write("", messages.post_message, creates=True)
def post_message(call: Calling, case_id: CaseId, body: NewMessage) -> Upserted:
    """Records what someone said, and reads it for signals. It sends nothing, and rules on nothing."""
    return messages.post_message(call, case_id, body)


@routes.read("", messages.list_messages, past=True)
def list_messages(call: Calling, case_id: CaseId, window: Paging) -> Page[MessageView]:
    """The case's messages, from every party and channel."""
    return messages.list_messages(call, case_id, window)


@routes.read("/{message_id}", messages.get_message, past=True)
def read_message(call: Calling, case_id: CaseId, message_id: UUID) -> MessageView:
    """One message, with its text."""
    return messages.get_message(call, case_id, message_id)


@routes.write("/{message_id}", messages.correct_message, method="PATCH")
def correct_message(call: Calling, case_id: CaseId, message_id: UUID, body: MessageCorrection) -> Receipt:
    """Records a correction of the text or the party."""
    return messages.correct_message(call, case_id, message_id, body)


@routes.write("/{message_id}/retract", messages.retract_message)
def retract_message(call: Calling, case_id: CaseId, message_id: UUID, body: Reason) -> Receipt:
    """Takes the message off the case. The ledger keeps that it was there."""
    return messages.retract_message(call, case_id, message_id, body)
