"""What a case would owe had one person kept their hands off the rest of the account.

A price can rest on more than its own ticket: on what fills a cap, on a tier's other breaches, on overlapping
outages, on terms that were withdrawn. So the account is assessed again with that person's changes undone.
"""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any
from uuid import UUID

from domain.accounts.contracts import ContractConfirmed, ContractRecorded, ContractWithdrawn
from domain.authority.own_word import Fact, Word
from domain.cases.case import Case, CaseMoved
from domain.cases.outages import Outages
from domain.cases.precedence import CLOCK_FACTS
from domain.cases.trails import Act, Step, Subject, Trails, outcome_of
from domain.events import Entry
from domain.links import Unlinking
from domain.messages import Message, MessageEdited, MessageRetracted
from domain.names import ticket_key
from domain.outages import ServiceFacts, ServiceOutage, facts_after
from domain.sla.assessment import Assessment, CaseFacts, Contract, Outage, assess
from domain.sla.tickets import Ticket
from projections.dossier import Dossier, dossiers_of
from projections.indexes.provenance import cases_reworked_by
from projections.offers import OfferedCredits
from projections.own_word import OUTAGE_FACTS, SERVICE_FACTS, hands_in, step_word, word
from projections.related_cases import days_around, related_cases
from projections.service_outages import Reach
from projections.trails import trail_of

_FACTS: dict[Subject, tuple[str, ...]] = {"ticket": CLOCK_FACTS, "outage": OUTAGE_FACTS}


class WithoutProposer:
    """Undoes what the person did after the position `since`, except to the `credited` tickets and outages."""

    def __init__(
        self,
        dossier: Dossier,
        offered: OfferedCredits,
        credited: Collection[tuple[Subject, str]],
        person_id: UUID,
        since: int,
    ) -> None:
        self._dossier, self._ledger, self._offered = dossier, dossier.ledger, offered
        self._credited, self._person_id, self._since = credited, person_id, since
        self._moved_to: list[UUID] = []
        self._reach = Reach(self._ledger, dossier.account, dossier.contracts, self._service_facts)
        self.undone: list[Word] = []
        """Filled by `assess`."""

    def assess(self) -> Assessment:
        dossier, contracts = self._dossier, self._contracts()
        facts = replace(self._facts(dossier), channels=[*dossier.facts.channels, *self._channels()])
        others = partial(self._others, facts, contracts)
        return assess(facts, contracts, dossier.as_of, others=others, offered=self._offered)

    def _is_theirs(self, entry: Entry[Any]) -> bool:
        return entry.position > self._since and self._person_id in hands_in(self._ledger, entry)

    def _undoes(self, fact: Fact, act: str, entry: Entry[Any]) -> bool:
        if is_theirs := self._is_theirs(entry):
            self.undone.append(word(self._ledger, fact, act, entry))
        return is_theirs

    def _others(self, facts: CaseFacts, contracts: list[Contract]) -> Iterator[CaseFacts]:
        ledger, case = self._ledger, self._dossier.case
        waiting = [
            *related_cases(ledger, case.account_id, facts, contracts, self._dossier.as_of),
            *cases_reworked_by(ledger.db, self._person_id, case.account_id),
            *self._moved_to,
        ]
        seen = {case.id}
        while cases := ledger.get_many(Case, (id for id in waiting if id not in seen)):
            seen.update(waiting)
            waiting = self._moved_to = []
            for dossier in dossiers_of(ledger, list(filter(self._would_belong, cases)), self._dossier.as_of):
                yield self._facts(dossier)
        yield self._reach.loose(*days_around(facts, contracts, self._dossier.as_of))

    def _would_belong(self, case: Case) -> bool:
        moves = case.entries(CaseMoved)[-1:]
        return case.account_id == self._dossier.case.account_id or any(
            self._undoes(Fact.TICKET, "moved a case to another account", move) for move in moves
        )

    def _facts(self, dossier: Dossier) -> CaseFacts:
        tickets, outages, held = [], [], Outages.of(dossier.case).latest
        for subject, key in Trails.of(dossier.case).steps:
            if subject == "outage" and key in held and (service_id := held[key].event.service_id):
                outages += self._reach.of(self._ledger.get(ServiceOutage, service_id))
                continue
            facts = outcome_of(self._steps(dossier.case, subject, key))
            facts.setdefault(f"{subject}_id", key)
            if "opened_at" in facts:
                tickets.append(Ticket.model_construct(**facts))
            elif "started_at" in facts:
                outages.append(Outage.model_construct(**facts))
        return dossier.facts_about(tickets, outages)

    def _service_facts(self, outage: ServiceOutage) -> ServiceFacts | None:
        name, kept = outage.facts.outage_id, []
        for step in outage.steps:
            bears = step.act is Act.REMOVED or any(fact in step.facts for fact in SERVICE_FACTS)
            if bears and self._is_theirs(step.entry) and ("outage", ticket_key(name)) not in self._credited:
                self.undone.append(step_word(self._ledger, "outage", name, step, SERVICE_FACTS))
            else:
                kept.append(step)
        return facts_after(kept)

    def _steps(self, case: Case, subject: Subject, key: str) -> list[Step]:
        steps, account_id = trail_of(self._ledger, case, subject, key).steps, self._dossier.case.account_id
        moved_to = steps[-1].entry.event.moved_to if steps[-1].act is Act.REMOVED else None
        if moved_to and self._ledger.get(Case, moved_to).account_id == account_id:
            self._moved_to.append(moved_to)
            return []
        if (subject, key) in self._credited or not any(self._is_theirs(step.entry) for step in steps):
            return list(steps)
        # Money that went out fills a cap as the facts then stood, whoever had entered them.
        paid_at, kept = self._offered.first_offered(key), []
        name = steps[0].facts.get(f"{subject}_id", key)
        for step in steps:
            is_arrival = step.act is Act.TRANSFERRED and case.account_id == account_id and not paid_at
            bears = is_arrival or step.act is Act.REMOVED or any(n in step.facts for n in _FACTS[subject])
            if not (bears and step.entry.position > paid_at and self._is_theirs(step.entry)):
                kept.append(step)
                continue
            self.undone.append(step_word(self._ledger, subject, name, step, _FACTS[subject]))
            if is_arrival:
                kept.clear()
        return kept

    def _contracts(self) -> list[Contract]:
        account, versions = self._dossier.account, {one.id: one for one in self._dossier.contracts}
        recorded = {entry.event.contract_id: entry for entry in account.entries(ContractRecorded)}
        confirmers = {entry.event.contract_id: entry for entry in account.entries(ContractConfirmed)}
        for withdrawal in account.entries(ContractWithdrawn):
            entry = recorded[id := withdrawal.event.contract_id]
            stood = entry.event.confirmed or id in confirmers
            if stood and self._undoes(Fact.TERMS, "withdrew other terms", withdrawal):
                event = entry.event
                versions[id] = Contract(
                    id, event.terms, True, event.relayed, entry.position, event.effective_from
                )
        for id in list(versions):
            is_seconded = id in confirmers and self._person_id not in hands_in(self._ledger, confirmers[id])
            entry = recorded[id]
            if (
                entry.event.amends
                and not is_seconded
                and self._undoes(Fact.TERMS, "amended the terms", entry)
            ):
                del versions[id]
        return sorted(versions.values(), key=lambda version: version.position)

    def _channels(self) -> Iterator[str]:
        """The purchase channels that the person took off the record, since one may trigger an exclusion."""
        act = "took a purchase channel off the record"
        for before, after in pairwise(self._dossier.account.profiles):
            old = before.event.purchase_channel
            if old and old != after.event.purchase_channel and self._undoes(Fact.CHANNEL, act, after):
                yield old
        for message in (stream for stream in self._dossier.ever_filed if isinstance(stream, Message)):
            marks = message.received.event.marks
            named = {mention.channel for mention in marks.channels} if marks else set()
            changes = (
                e
                for e in message.history
                if isinstance(e.event, MessageEdited | MessageRetracted | Unlinking)
            )
            gone = named - {*self._dossier.facts.channels}
            if gone and any(self._undoes(Fact.CHANNEL, act, change) for change in changes):
                yield from gone
