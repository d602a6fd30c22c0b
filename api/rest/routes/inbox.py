"""Messages that are on no open case, and the bindings that route them."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.cases.opening import OpenedCase
from application.inbox import bindings, triage, views
from application.inbox.bindings import BindingView, NewBinding
from application.inbox.bridge import ChannelName
from application.inbox.triage import Dismissal, Dismissed, Linkage, Opening
from application.inbox.views import InboxItem, InboxStatus, KeptUpdate
from application.ledger.use_cases import Receipt, Upserted
from projections.paging import Page

routes = Routes("Inbox", prefix="/v1/inbox")


@routes.read("", views.list_inbox)
def list_inbox(
    call: Calling,
    window: Paging,
    status: InboxStatus = "waiting",
    channel: Annotated[ChannelName | None, Query(examples=["email"])] = None,
    thanks: Annotated[bool | None, Query(description="Only thanks and receipts, or only the rest.")] = None,
) -> Page[InboxItem]:
    """Messages that are on no open case, oldest first."""
    return views.list_inbox(call, window, status, channel, thanks)


@routes.write("/dismiss-thanks", triage.dismiss_thanks)
def dismiss_thanks(call: Calling) -> Dismissed:
    """Dismisses the thanks, receipts and automatic messages that wait. Each can be restored."""
    return triage.dismiss_thanks(call)


@routes.read("/unusable", views.list_kept)
def list_unusable_updates(call: Calling, window: Paging) -> Page[KeptUpdate]:
    """Genuine deliveries that held no message that we can use. They were kept, and acknowledged."""
    return views.list_kept(call, window)


@routes.read("/{message_id}", views.get_item)
def read_inbox_item(call: Calling, message_id: UUID) -> InboxItem:
    """A message that waits, or was dismissed."""
    return views.get_item(call, message_id)


@routes.write("/{message_id}/link", triage.link_item)
def link_inbox_item(call: Calling, message_id: UUID, body: Linkage) -> Receipt:
    """Files the message under a case, with its attachments and the answers to it. A closed case reopens."""
    return triage.link_item(call, message_id, body)


@routes.write("/{message_id}/open", triage.open_from_item, creates=True)
def open_case_from_inbox(call: Calling, message_id: UUID, body: Opening | None = None) -> OpenedCase:
    """Opens a case for the message. The answer's `id` is the case's."""
    return triage.open_from_item(call, message_id, body or Opening())


@routes.write("/{message_id}/dismiss", triage.dismiss_item)
def dismiss_inbox_item(call: Calling, message_id: UUID, body: Dismissal | None = None) -> Receipt:
    """Takes the message off the list. It stays in the ledger."""
    return triage.dismiss_item(call, message_id, body or Dismissal())


@routes.write("/{message_id}/restore", triage.restore_item)
def restore_inbox_item(call: Calling, message_id: UUID) -> Receipt:
    """Undoes a dismissal."""
    return triage.restore_item(call, message_id)


binding_routes = Routes("Inbox", prefix="/v1/bindings")


@binding_routes.write("", bindings.bind, creates=True)
def bind(call: Calling, body: NewBinding) -> Upserted:
    """Says who speaks in a chat or from an address. Staff parties need a manager or an admin."""
    return bindings.bind(call, body)


@binding_routes.read("", bindings.list_bindings)
def list_bindings(call: Calling, window: Paging) -> Page[BindingView]:
    """The bindings in force."""
    return bindings.list_bindings(call, window)


@binding_routes.read("/{binding_id}", bindings.get_binding)
def read_binding(call: Calling, binding_id: UUID) -> BindingView:
    """One binding in force."""
    return bindings.get_binding(call, binding_id)


@binding_routes.write("/{binding_id}", bindings.unbind, method="DELETE")
def unbind(call: Calling, binding_id: UUID) -> Receipt:
    """Messages that came under it stay as they are."""
    return bindings.unbind(call, binding_id)
