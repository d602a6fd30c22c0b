"""An approver's `not_promised`, read so that any spelling of a figure names it."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from domain.amounts.prose import find_amounts
from domain.replies.comparison import Backing
from domain.text import Folded


@dataclass(frozen=True)
class Declarations:
    passages: frozenset[str]
    amounts: frozenset[tuple[Decimal, str | None]]
    """A bare number has the unit None, and names that figure in any unit."""

    @classmethod
    def of(cls, entries: Iterable[str]) -> Self:
        passages = frozenset(" ".join(entry.split()) for entry in entries)
        found = (amount for passage in passages for amount in find_amounts(Folded(passage)))
        amounts = ((one.value, unit) for one in found if one.value for unit in one.units or (None,))
        return cls(passages, frozenset(amounts))

    def clear(self, backing: Backing) -> tuple[str, ...]:
        """What they name of the unexplained. A figure that a grant backs stays tied to that grant."""
        named = self.passages | {
            figure.quote
            for figure in backing.claims.figures.values()
            if any((figure.value, unit) in self.amounts for unit in (None, *figure.units))
        }
        return tuple(quote for quote in backing.unexplained if quote in named)
