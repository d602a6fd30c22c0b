"""Nobody is paid on the proposer's own word."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from uuid import UUID

from domain.cases.compensation_events import Ground
from domain.events import Entry
from domain.refusals import Forbidden

_MAX_SHOWN = 5


class OnlySource(Forbidden):
    pass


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


def require_another_source(words: Sequence[Word], approver_id: UUID | None) -> None:
    if words and all(word.of and word.entry.actor.principal_id == approver_id for word in words):
        raise OnlySource(
            "Everything that this rests on is your own word, so you are no second person to it. Ask another "
            "manager to decide it, or have the helpdesk or billing report the facts."
        )
