"""Reads text for signals, before the ledger lock is taken."""

from collections.abc import Iterable

from application.ledger.ledger import Ledger
from application.ledger.ports import KnownHead
from application.readers.ports import TextReader
from domain.names import code_key
from domain.products import Product
from domain.signals import Marks, Party, Topics
from domain.sla.tickets import Ticket
from projections.indexes.fingerprints import product_names


class Marker:
    def __init__(
        self, ledger: Ledger, more_products: Iterable[str] = (), known_head: KnownHead | None = None
    ) -> None:
        self._reader = ledger.ports[TextReader]
        self._products = (
            *ledger.remembered(Product.kind, product_names, known_head=known_head),
            *more_products,
        )

    def text(self, text: str, party: Party | None) -> Marks:
        return self._reader.read(text, party, self._products)

    def message(self, subject: str | None, text: str, party: Party, automatic: bool = False) -> Marks:
        """An automatic reply says nothing that its sender meant."""
        return self.text("" if automatic else f"{subject}\n\n{text}" if subject else text, party)

    def ticket(self, ticket: Ticket) -> Topics:
        found = self._reader.topics(" ".join(filter(None, (ticket.fault, ticket.issue))), self._products)
        return Topics(
            products=_once(ticket.product, *found.products), faults=_once(ticket.fault, *found.faults)
        )


def _once(*codes: str | None) -> tuple[str, ...]:
    return tuple({code_key(code): code for code in codes if code}.values())
