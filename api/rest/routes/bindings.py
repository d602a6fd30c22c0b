from uuid import UUID

from api.rest.parameters import Calling, Paging
from api.rest.routing import Routes
from application.inbound import bindings
from application.inbound.bindings import BindingView, NewBinding
from application.ledger.use_cases import Receipt, Upserted
from projections.paging import Page

routes = Routes("Inbox", prefix="/v1/bindings")


@routes.write("", bindings.bind, creates=True)
def bind(call: Calling, body: NewBinding) -> Upserted:
    """Says who speaks in a chat or from an address. Staff parties need a manager or an admin."""
    return bindings.bind(call, body)


@routes.read("", bindings.list_bindings)
def list_bindings(call: Calling, window: Paging) -> Page[BindingView]:
    """The bindings in force."""
    return bindings.list_bindings(call, window)


@routes.read("/{binding_id}", bindings.get_binding)
def read_binding(call: Calling, binding_id: UUID) -> BindingView:
    """One binding in force."""
    return bindings.get_binding(call, binding_id)


@routes.write("/{binding_id}", bindings.unbind, method="DELETE")
def unbind(call: Calling, binding_id: UUID) -> Receipt:
    """Messages that came under it stay as they are."""
    return bindings.unbind(call, binding_id)
