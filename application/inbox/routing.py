"""Finds a message's cases. It runs under the lock, so it only looks up."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, select, tuple_

from application.accounts.matching import surviving
from application.cases.lookup import match_case
from application.inbox.ports import Arrival
from application.inbox.senders import Sender
from application.inbox.strangers import is_stranger
from application.ledger.reading import Reading
from application.messages.intake import message_at
from domain.cases.case import Case, Status
from domain.cases.tickets import Tickets
from domain.delivery.channels import Channel
from domain.links import LinkKind
from domain.messages import Message
from domain.names import as_id, code_key
from domain.routing.keys import key_candidates
from domain.routing.passage import Rule
from domain.routing.speakers import Proof
from domain.routing.wording import is_reply_subject
from domain.signals import Party, Topics
from projections.complaints import was_taken_as_complaint
from projections.indexes.cases import cases, open_cases_of
from projections.indexes.faults import MAX_FAULTS, faults, pairs_in, topics_reported
from projections.indexes.fingerprints import product_names
from projections.indexes.links import links
from projections.indexes.outgoing import case_of_sent_notice, case_of_sent_reply
from projections.indexes.routing import last_from

MAX_NAMED = 10
MAX_PARENTS = 20
_OPEN_CASES_LOOKED_AT = 50

MAX_REACHED = 500

Pair = tuple[str, str]


@dataclass(frozen=True)
class Route:
    rule: Rule | None = None
    cases: tuple[Case, ...] = ()
    in_doubt: bool = False


def route_of(ledger: Reading, arrival: Arrival, sender: Sender) -> Route:
    """The first rule that finds a case wins."""
    row = arrival.row
    if arrival.in_doubt:
        return Route(in_doubt=True)
    if arrival.case:
        stated = match_case(ledger, arrival.case)
        return Route(Rule.STATED, tuple(surviving_cases(ledger, [stated.id]))) if stated else Route()
    rules: dict[Rule, Callable[[], list[Case]]] = {
        Rule.KEY: lambda: named_in(ledger, f"{row.subject or ''}\n{row.text}"),
        Rule.THREAD: lambda: _answered(ledger, arrival),
        Rule.BINDING: lambda: _open(surviving_cases(ledger, filter(None, [sender.case_id]))),
        Rule.CONVERSATION: lambda: _continued(ledger, arrival, sender),
        Rule.CONTACT: lambda: _only(open_complaints(ledger, sender.account_id)),
    }
    names_anothers = False
    for rule, find in rules.items():
        found = find()
        if reached := within_reach(found, sender.speaker.party, sender.account_id):
            is_in_doubt = rule in {Rule.KEY, Rule.THREAD} and _is_copied_in(ledger, arrival, sender, reached)
            return Route(in_doubt=True) if is_in_doubt else Route(rule, tuple(reached))
        # A dealer who was copied in writes about another customer's complaint, and makes none of their own.
        names_anothers = names_anothers or (bool(found) and row.channel == Channel.EMAIL)
        if rule is Rule.THREAD and (found or names_anothers or _answers_another(ledger, arrival, sender)):
            return Route(in_doubt=True)
    return Route()


def _is_copied_in(ledger: Reading, arrival: Arrival, sender: Sender, found: list[Case]) -> bool:
    """An answer by mail inherits the thread and the subject's key, whoever writes it."""
    row = arrival.row
    is_answer = row.channel == Channel.EMAIL and (arrival.parents or is_reply_subject(row.subject))
    is_placed = row.party or sender.account_id or sender.case_id or sender.speaker.party is not Party.CUSTOMER
    if not is_answer or is_placed or row.automatic:
        return False
    return arrival.proof is Proof.FAILED or is_stranger(ledger, row.sender, found)


def within_reach(found: list[Case], party: Party, account_id: UUID | None) -> list[Case]:
    """A customer's words go to one account's cases, and to their own if we know which that is."""
    if party is not Party.CUSTOMER:
        return found
    if account_id:
        return [case for case in found if case.account_id == account_id]
    return found if len({case.account_id for case in found}) == 1 else []


def named_in(ledger: Reading, text: str) -> list[Case]:
    if not (keys := key_candidates(text, product_names(ledger.db))):
        return []
    query = select(cases.c.id).where(cases.c.folded_key.in_(keys)).order_by(cases.c.position)
    ids = [*ledger.db.scalars(query.limit(MAX_NAMED)), *filter(None, map(as_id, keys))]
    return surviving_cases(ledger, ids[:MAX_NAMED])


def surviving_cases(ledger: Reading, ids: Iterable[UUID]) -> list[Case]:
    found = {}
    for case in ledger.get_many(Case, ids):
        while case.merged_into:
            case = ledger.get(Case, case.merged_into)
        found[case.id] = case
    return list(found.values())


def open_complaints(ledger: Reading, account_id: UUID | None) -> list[Case]:
    """A case that only holds a synced ticket is no complaint."""
    ids = open_cases_of(ledger.db, account_id)[-_OPEN_CASES_LOOKED_AT:] if account_id else []
    return [case for case in ledger.get_many(Case, ids) if was_taken_as_complaint(case)]


def case_of_our_post(ledger: Reading, channel: str, id: str) -> UUID | None:
    # Amazon SES tells the sender the id that it gives a mail, but not the region that it adds to it.
    id = re.sub(r"@[\w-]+\.amazonses\.com>$", "@email.amazonses.com>", id)
    return case_of_sent_reply(ledger.db, channel, id) or case_of_sent_notice(ledger.db, channel, id)


def _answered(ledger: Reading, arrival: Arrival) -> list[Case]:
    channel = arrival.row.channel or ""
    for parent_id in arrival.parents[:MAX_PARENTS]:
        if case_id := case_of_our_post(ledger, channel, parent_id):
            return surviving_cases(ledger, [case_id])
        if (parent := message_at(ledger, channel, parent_id)) and (ids := parent.links.to(LinkKind.CASE)):
            return surviving_cases(ledger, ids)
    return []


def _answers_another(ledger: Reading, arrival: Arrival, sender: Sender) -> bool:
    """What it answers is another customer's, and has no case yet."""
    if sender.speaker.party is not Party.CUSTOMER or sender.account_id is None:
        return False
    parent = message_at(ledger, arrival.row.channel, arrival.row.in_reply_to)
    accounts = parent.links.to(LinkKind.ACCOUNT) if parent else []
    return bool(accounts) and sender.account_id not in {surviving(ledger, id).id for id in accounts}


def _continued(ledger: Reading, arrival: Arrival, sender: Sender) -> list[Case]:
    row = arrival.row
    if sender.in_team_chat or not (arrival.is_direct and row.channel and row.conversation and row.sender):
        return []
    last_id = last_from(ledger.db, row.channel, row.conversation, row.sender)
    ids = ledger.get(Message, last_id).links.to(LinkKind.CASE) if last_id else []
    return _open(surviving_cases(ledger, ids)) if len(ids) == 1 else []


def _open(found: list[Case]) -> list[Case]:
    return [case for case in found if case.status is Status.OPEN]


def _only(found: list[Case]) -> list[Case]:
    return found if len(found) == 1 else []


def open_cases_with(ledger: Reading, topics: Topics, account_id: UUID | None = None) -> list[UUID]:
    """The newest `MAX_REACHED`. The index only points, so each report is checked as it now stands."""
    if not (pairs := set(pairs_in(topics)) or _pairs_of_codes(ledger, topics.faults)):
        return []
    wanted: list[ColumnElement[bool]] = [cases.c.status == Status.OPEN.value]
    if account_id:
        wanted.append(cases.c.account_id == account_id)
    reports = select(faults.c.source_id).where(tuple_(faults.c.product, faults.c.fault).in_(sorted(pairs)))
    newest = select(cases.c.id).where(*wanted).order_by(cases.c.position.desc()).limit(MAX_REACHED)

    by_ticket = ledger.get_many(Case, ledger.db.scalars(newest.where(cases.c.id.in_(reports))))
    found = {case.id for case in by_ticket if any(_has(t.topics, pairs) for t in Tickets.of(case).current)}
    filings = newest.add_columns(links.c.source_id).join(links, links.c.target_id == cases.c.id)
    rows = ledger.db.execute(filings.where(links.c.source_id.in_(reports)).limit(MAX_REACHED * 10)).all()
    standing = {
        (case_id, message.id)
        for message in ledger.get_many(Message, (row.source_id for row in rows))
        if _has(topics_reported(message), pairs)
        for case_id in message.links.to(LinkKind.CASE)
    }
    found |= {row.id for row in rows if (row.id, row.source_id) in standing}
    return list(ledger.db.scalars(newest.where(cases.c.id.in_(found))))[::-1] if found else []


def _has(topics: Topics, pairs: set[Pair]) -> bool:
    return not pairs.isdisjoint(pairs_in(topics))


def _pairs_of_codes(ledger: Reading, named: Collection[str]) -> set[Pair]:
    """Engineers name an error code without its product. That will do where only one product has it."""
    codes = [code_key(fault) for fault in named if ":" not in fault and any(map(str.isdigit, fault))]
    pairs = set()
    for code in codes[:MAX_FAULTS]:
        products = select(faults.c.product).where(faults.c.fault == code).distinct().limit(2)
        if len(found := ledger.db.scalars(products).all()) == 1:
            pairs.add((found[0], code))
    return pairs
