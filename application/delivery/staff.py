"""Who counts as staff, and so may get what no manager has approved."""

from collections.abc import Iterable
from uuid import UUID

from sqlalchemy import select

from application.ledger.reading import Reading
from domain.actors import Role
from domain.delivery.channels import Channel
from domain.principals import Principal
from projections.indexes.principals import principal_known_as, principals, roles_in

_READING_ROLES = frozenset({Role.AGENT, Role.MANAGER, Role.LEGAL, Role.AUDITOR, Role.ADMIN, Role.OPERATOR})


def is_staff(ledger: Reading, channel: Channel, address: str) -> bool:
    """A principal's own address, or one in the company's domains. A principal who was shut out is not."""
    by_mail = channel is Channel.EMAIL
    if known := principal_known_as(ledger.db, channel, address.casefold() if by_mail else address):
        return is_active(ledger.get(Principal, known))
    domains = {domain.casefold().removeprefix("@") for domain in ledger.rules.company_domains}
    return by_mail and address.rpartition("@")[2].casefold() in domains


def is_active(principal: Principal) -> bool:
    return bool(principal.roles & _READING_ROLES)


def holders_of(ledger: Reading, role: Role) -> list[UUID]:
    rows = ledger.db.execute(select(principals.c.id, principals.c.roles).order_by(principals.c.position))
    return [row.id for row in rows if role in roles_in(row.roles)]


def active_among(ledger: Reading, ids: Iterable[UUID | None]) -> list[Principal]:
    return list(filter(is_active, ledger.get_many(Principal, filter(None, ids))))
