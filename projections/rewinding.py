"""An earlier state of the ledger, from the aggregates of a later one."""

from collections.abc import Iterable
from datetime import datetime
from typing import TypeVar
from uuid import UUID

from domain.cases.case import Case
from domain.policy.policy import POLICY_ID, Policy
from domain.policy.rules import Rules
from domain.refusals import NotFound
from domain.streams import Stream
from projections.dossier import Dossier
from projections.view import LedgerView

S = TypeVar("S", bound=Stream)


class Rewound:
    """A `LedgerView`."""

    def __init__(self, later: LedgerView, position: int) -> None:
        self.db, self.now, self.position = later.db, later.now, position
        self._later = later
        self._replayed: dict[UUID, Stream | None] = {}

    @property
    def rules(self) -> Rules:
        policies = self.get_many(Policy, [POLICY_ID])
        return policies[0].rules if policies else Rules()

    def get(self, kind: type[S], id: UUID) -> S:
        for stream in self.get_many(kind, [id]):
            return stream
        raise NotFound(f"There is no {kind.kind} with the id {id} at position {self.position}.")

    def get_many(self, kind: type[S], ids: Iterable[UUID]) -> list[S]:
        return [then for now in self._later.get_many(kind, ids) if isinstance(then := self._then(now), kind)]

    def _then(self, stream: Stream) -> Stream | None:
        if stream.history[-1].position <= self.position:
            return stream
        if stream.id not in self._replayed:
            self._replayed[stream.id] = Stream.replay(
                e for e in stream.history if e.position <= self.position
            )
        return self._replayed[stream.id]


def rewound(dossier: Dossier, position: int, as_of: datetime) -> Dossier | None:
    """None if the case was opened later."""
    ledger = Rewound(dossier.ledger, position)
    return next((Dossier(ledger, case, as_of) for case in ledger.get_many(Case, [dossier.case.id])), None)
