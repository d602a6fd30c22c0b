"""What people call the things that the ledger knows by id."""

from collections.abc import Collection
from uuid import UUID

from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import query
from domain.accounts.account import Account
from domain.actors import Role
from domain.cases.case import Case
from domain.principals import Principal
from domain.streams import Stream


@query(*READERS, Role.ADMIN)
def names_for(ledger: Reading, ids: Collection[UUID]) -> dict[UUID, str]:
    """A case's key, or an account's or a person's name. Other things have none."""
    found = ledger.get_many(Stream, ids)
    names = {one.id: one.name for one in found if isinstance(one, Account | Principal)}
    return names | {one.id: one.key for one in found if isinstance(one, Case)}
