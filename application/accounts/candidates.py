"""The accounts that a caller may be, for a person to choose from. None is ever taken unasked."""

from collections import defaultdict
from collections.abc import Iterator
from uuid import UUID

from application.accounts.accounts import ContactView, contact_views
from application.accounts.lookup import AccountFilter, accounts_meeting, guessed_accounts
from application.accounts.matching import surviving
from application.ledger.callers import READERS
from application.ledger.reading import Reading
from application.ledger.use_cases import View, query
from application.readers.rows import ContactRow
from domain.names import words
from projections.indexes.accounts import accounts, lookalikes

MAX_CANDIDATES = 8
_COMPARED = 200
_NAME_WORDS = 20
_WEIGHTS = {"email": 8, "phone": 8, "name": 4, "postcode": 2, "part of the name": 1, "mail domain": 1}


class Candidate(View):
    id: UUID
    name: str
    contacts: list[ContactView]
    agrees_in: list[str]


class Candidates(View):
    items: list[Candidate]
    has_more: bool


@query(*READERS)
def find_candidates(ledger: Reading, told: ContactRow) -> Candidates:
    return candidates_for(ledger, told)


def candidates_for(ledger: Reading, told: ContactRow) -> Candidates:
    """Those that agree in anything, the likeliest first. One detail that was misheard hides nobody."""
    grounds: dict[UUID, list[str]] = defaultdict(list)
    for ground, ids in _agreeing(ledger, told):
        for id in ids:
            is_implied = {"part of the name": "name", "mail domain": "email"}.get(ground) in grounds[id]
            if not is_implied and ground not in grounds[id]:
                grounds[id].append(ground)
    ranked = sorted(grounds, key=lambda id: -sum(_WEIGHTS[ground] for ground in grounds[id]))
    shown = {
        account.id: (account, id) for id in ranked[:MAX_CANDIDATES] for account in [surviving(ledger, id)]
    }
    return Candidates(
        items=[
            Candidate(id=one.id, name=one.name, contacts=contact_views(one), agrees_in=grounds[found])
            for one, found in shown.values()
        ],
        has_more=len(ranked) > MAX_CANDIDATES,
    )


def _agreeing(ledger: Reading, told: ContactRow) -> Iterator[tuple[str, list[UUID]]]:
    def meeting(**wanted: str | None) -> list[UUID]:
        listed = accounts_meeting(AccountFilter(**wanted)).order_by(accounts.c.position.desc())
        return list(ledger.db.scalars(listed.limit(_COMPARED)))

    for detail in ("email", "phone", "name", "postcode"):
        if text := getattr(told, detail):
            yield detail, meeting(**{detail: text})
    if told.name:
        yield "part of the name", meeting(text=" ".join(words(told.name)[:_NAME_WORDS]))
        yield "part of the name", list(lookalikes(ledger.db, told.name, MAX_CANDIDATES))
    yield "mail domain", guessed_accounts(ledger, told.email)
