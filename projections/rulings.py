"""What legal ruled or was asked stays with the ticket, until legal changes it.

A ticket is followed through every case that it has been on, and an outage likewise. Nothing is copied when
either moves, so there is no way to move that forgets to copy.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from typing import Any
from uuid import UUID

from domain.accounts.account import Account
from domain.accounts.contracts import ContractRecorded, Contracts
from domain.cases.case import Case
from domain.cases.legal import LegalGuidanceReceived, matters_of, replaces, ruling_in
from domain.cases.stays import Departure, Stays, start_of
from domain.events import Entry
from domain.moments import instant
from domain.names import code_key, ticket_key
from domain.sla.facts import Contract, ExclusionState, contract_for
from domain.sla.terms import Terms
from projections.indexes.cases import case_holding, case_with_outage
from projections.indexes.rulings import LEADS, Leads, leads_of
from projections.view import LedgerView, remembered

SAME_START = timedelta(hours=1)
"""A new ticket that began closer than this to an excluded one may be that one, logged again."""
SAME_START_IF_RETRACTED = timedelta(days=7)


@dataclass(frozen=True)
class _Word:
    """A ruling on a ticket, or a question that waits for one."""

    entry: Entry[Any]
    home: Case
    since: int
    """The position from which it covers the ticket."""
    started_at: date
    """The ticket's, as it was then."""
    earlier: "_Word | None" = None
    """The one that it took the place of."""

    @property
    def is_by_name(self) -> bool:
        return bool(getattr(self.entry.event, "tickets", ()))

    @property
    def applies(self) -> bool | None:
        event = self.entry.event
        return event.exclusion_applies if isinstance(event, LegalGuidanceReceived) else None

    def overrides(self, known: "_Word") -> bool:
        if self.applies is None:
            return self.is_by_name and not known.applies
        if known.applies is None:
            # A file that is too old for the ruling behind a question does not answer the question either.
            return known.earlier is None or self.overrides(known.earlier)
        return replaces(self.entry, known.entry)


@dataclass
class _Trail:
    key: str
    words: dict[str, _Word] = field(default_factory=dict)
    """By the exclusion's key."""
    starts: list[tuple[date, int]] = field(default_factory=list)
    """Each start that the ticket has had, and the position that gave it that."""
    here: set[UUID] = field(default_factory=set)
    left: dict[UUID, int] = field(default_factory=dict)
    """The cases that it has left, and when."""

    def follow(self, home: Case, entry: Entry[Any], matters: list[Entry[Any]]) -> None:
        if isinstance(entry.event, Departure):
            self.here.discard(home.id)
            self.left[home.id] = entry.position
        elif start := start_of(entry.event):
            if not self.starts or self.starts[-1][0] != start:
                self.starts.append((start, entry.position))
            if home.id not in self.here:
                self.here.add(home.id)
                self._arrive(home, entry.position, matters)
        elif self.starts:
            self._hear(home, entry, entry.position)

    def _arrive(self, home: Case, position: int, matters: list[Entry[Any]]) -> None:
        """What was said here before covers a newcomer, unless it brings a word of its own."""
        own = dict(self.words)
        for entry in matters:
            if entry.position < position and code_key(_exclusion_in(entry)) not in own:
                self._hear(home, entry, position)

    def _hear(self, home: Case, entry: Entry[Any], since: int) -> None:
        name = code_key(_exclusion_in(entry))
        known = self.words.get(name)
        word = _Word(entry, home, since, self.starts[-1][0], known)
        if word.is_by_name:
            is_covered = self.key in map(ticket_key, entry.event.tickets)
        else:
            # Legal may still answer, or think again, on the case that the word came from.
            is_covered = home.id in self.here or (known is not None and known.home is home)
        if is_covered and (known is None or word.overrides(known)):
            self.words[name] = word


class Rulings:
    def __init__(self, ledger: LedgerView, case: Case) -> None:
        self._ledger, self._case = ledger, case
        self._leads: dict[UUID, Leads] = {}
        self._matters: dict[UUID, list[Entry[Any]]] = {}
        self._trails: dict[str, _Trail] = {}
        self._versions: dict[tuple[UUID, int], list[Contract]] = {}

    def exclusion_states(self, ids: Iterable[str]) -> dict[str, list[ExclusionState]]:
        """By key, for those of the case's tickets and outages that have any."""
        if not self._matters_of(self._case) and not any(self._leads_of(self._case)):
            return {}
        found = {}
        for trail in (self._trail(ticket_key(id)) for id in ids):
            exclusion_states = {name: self._state(word) for name, word in trail.words.items()}
            for name, word in self._resembled(trail):
                own = trail.words.get(name)
                ruling = exclusion_states[name].ruling if own and own.applies else None
                exclusion_states[name] = replace(self._state(word), ruling=ruling)
            if exclusion_states:
                found[trail.key] = list(exclusion_states.values())
        return found

    def former_homes(self, id: str) -> list[tuple[Case, int]]:
        """The cases that a ticket or an outage has left, each with the position at which it did."""
        if not any(ticket_key(id) in leads.cases for leads in self._leads_of(self._case)):
            return []
        left = self._trail(ticket_key(id)).left
        return [(self._ledger.get(Case, home), at) for home, at in left.items() if home != self._case.id]

    def _trail(self, key: str) -> _Trail:
        if key not in self._trails:
            trail = self._trails[key] = _Trail(key)
            steps = [
                (home, entry)
                for home in self._homes(key)
                for entry in (*Stays.of(home).by_key.get(key, ()), *self._matters_of(home))
            ]
            for home, entry in sorted(steps, key=lambda step: step[1].position):
                trail.follow(home, entry, self._matters_of(home))
        return self._trails[key]

    def _homes(self, key: str) -> list[Case]:
        homes = [self._case]
        for home in homes:
            ids = {id for leads in self._leads_of(home) for id in leads.cases.get(key, ())}
            stay = (entry.event for entry in Stays.of(home).by_key.get(key, ()))
            ids |= {event.moved_to for event in stay if isinstance(event, Departure) and event.moved_to}
            homes += self._ledger.get_many(Case, ids - {known.id for known in homes})
        return homes

    def _resembled(self, trail: _Trail) -> Iterator[tuple[str, _Word]]:
        """The words on other tickets that this one may be. That is a guess, so legal is asked."""
        start, since = instant(trail.starts[-1][0]), trail.starts[-1][1]
        for leads in self._leads_of(self._case):
            for at, key, has_left in leads.around(start, SAME_START_IF_RETRACTED):
                is_close = abs(at - start) < SAME_START
                if key == trail.key or not (is_close or has_left):
                    continue
                for name, word in (other := self._trail(key)).words.items():
                    is_held = word.applies is not False and word.since < since
                    if not is_held or _tells_apart(trail.words.get(name), word, since):
                        continue
                    if (is_close and word.applies) or self._was_retracted(other):
                        yield name, word

    def _state(self, word: _Word) -> ExclusionState:
        ruling = None if word.applies is None else ruling_in(word.entry)
        return ExclusionState(_exclusion_in(word.entry), ruling, self._terms_behind(word))

    def _terms_behind(self, word: _Word) -> Contract | None:
        """The version whose exclusion it is about, whatever has been amended or withdrawn since."""
        name, account_id = code_key(_exclusion_in(word.entry)), Stays.of(word.home).account_at(word.since)

        def has_it(terms: Terms) -> bool:
            return any(code_key(exclusion.id) == name for exclusion in terms.exclusions)

        if word.earlier and (first := self._terms_behind(word.earlier)):
            return first
        covering = contract_for(self._versions_at(account_id, word.since), word.started_at)
        if covering and has_it(covering.terms):
            return covering
        recorded = self._ledger.get(Account, account_id).entries(ContractRecorded) if word.is_by_name else []
        versions = (
            Contract(e.event.contract_id, e.event.terms, position=e.position) for e in reversed(recorded)
        )
        return next((contract for contract in versions if has_it(contract.terms)), None)

    def _versions_at(self, account_id: UUID, position: int) -> list[Contract]:
        account = self._ledger.get(Account, account_id)
        earlier = [entry for entry in account.history if entry.position < position]
        if (known := (account_id, len(earlier))) not in self._versions:
            contracts = Contracts(account)
            for entry in earlier:
                contracts.apply(entry)
            self._versions[known] = contracts.versions
        return self._versions[known]

    def _was_retracted(self, trail: _Trail) -> bool:
        """And not logged again under its own id, on a case that no lead points to."""
        if trail.here:
            return False
        db, account_id = self._ledger.db, self._case.account_id
        holders = filter(None, (find(db, account_id, trail.key) for find in (case_holding, case_with_outage)))
        stays = (Stays.of(case).by_key.get(trail.key) for case in self._ledger.get_many(Case, holders))
        return all(not stay or isinstance(stay[-1].event, Departure) for stay in stays)

    def _matters_of(self, case: Case) -> list[Entry[Any]]:
        if case.id not in self._matters:
            self._matters[case.id] = matters_of(case)
        return self._matters[case.id]

    def _leads_of(self, case: Case) -> Iterator[Leads]:
        stays = Stays.of(case)
        for owner_id in [*stays.account_ids, *([case.id] if stays.has_arrivals else [])]:
            if owner_id not in self._leads:
                self._leads[owner_id] = remembered(self._ledger, LEADS, leads_of, owner_id)
            yield self._leads[owner_id]


def _tells_apart(own: _Word | None, other: _Word, since: int) -> bool:
    """Legal has ruled on the ticket since it came to resemble the other."""
    return own is not None and own.applies is not None and own.entry.position > since and own.overrides(other)


def _exclusion_in(entry: Entry[Any]) -> str:
    name: str = getattr(entry.event, "exclusion", None) or entry.event.subject
    return name
