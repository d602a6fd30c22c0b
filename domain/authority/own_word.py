"""Nobody is paid on the proposer's own word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from uuid import UUID

from domain.cases.compensations import Ground
from domain.events import Entry

_MAX_SHOWN = 5


class Fact(StrEnum):
    """What money can rest on, each with the code of the ground that the proposer's word gives."""

    TICKET = "unverified_ticket"
    OUTAGE = "unverified_outage"
    CLAIM = "unverified_claim"
    TERMS = "unverified_terms"
    PAYMENT = "unverified_payment"
    CHANNEL = "channel_changed"
    RETRACTION = "paid_ticket_retracted"


@dataclass(frozen=True)
class Word:
    """One act that a credit or a refund rests on."""

    fact: Fact
    act: str
    """Such as "entered ticket T-1". It holds only ids and codes."""
    entry: Entry[Any]
    of: frozenset[UUID]
    """Whose word it is. Nobody's alone, once a second person has confirmed it."""


def own_word(words: Iterable[Word], proposer_id: UUID | None, since: int = 0) -> Iterator[Ground]:
    """A ground for each kind of fact that the proposer has had a hand in after the position `since`."""
    acts: dict[Fact, dict[str, None]] = defaultdict(dict)
    for word in words:
        if proposer_id in word.of and word.entry.position > since:
            acts[word.fact][word.act] = None
    for fact, own in acts.items():
        more = f"; and {len(own) - _MAX_SHOWN} more" if len(own) > _MAX_SHOWN else ""
        shown = "; ".join(list(own)[:_MAX_SHOWN])
        yield Ground(code=fact.value, message=f"It rests on the proposer's own word: they {shown}{more}.")
