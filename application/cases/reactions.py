"""A message or a changed CRM note that tells of a public post flags it on the case."""

from collections.abc import Collection, Iterable
from typing import Any
from uuid import UUID, uuid4

from application.ledger.transaction import Transaction, reacts_to
from domain.accounts.account import Account, NoteRecorded
from domain.cases.case import Case
from domain.cases.risks import SocialMediaRiskFlagged, SocialMediaRisks
from domain.events import Entry
from domain.links import LinkKind
from domain.messages import (
    Message,
    MessageEdited,
    MessageLinked,
    MessageMarkAdded,
    MessageRead,
    MessageReceived,
)
from domain.signals import Marks, Signal, SignalKind
from projections.indexes.cases import open_cases_of

_NEWEST_CASES = 20


@reacts_to(MessageReceived, MessageRead, MessageEdited, MessageLinked, MessageMarkAdded)
def flag_post_in_message(tx: Transaction, entry: Entry[Any]) -> None:
    message = tx.get(Message, entry.originator_id)
    if not message.retracted:
        flag_posts(tx, message.links.to(LinkKind.CASE), posts_in(message.marks), message.received.position)


@reacts_to(NoteRecorded)
def flag_post_in_note(tx: Transaction, entry: Entry[NoteRecorded]) -> None:
    notes = tx.get(Account, entry.originator_id).notes
    old = {post.quote for note in notes[: notes.index(entry)] for post in posts_in(note.event.marks)}
    if new := [post for post in posts_in(entry.event.marks) if post.quote not in old]:
        flag_posts(tx, open_cases_of(tx.db, entry.originator_id)[-_NEWEST_CASES:], new, entry.position)


def posts_in(marks: Marks | None) -> list[Signal]:
    return [signal for signal in marks.signals if signal.kind is SignalKind.SOCIAL_MEDIA] if marks else []


def flag_posts(tx: Transaction, case_ids: Iterable[UUID], posts: Collection[Signal], seen_at: int) -> None:
    for case in tx.get_many(Case, case_ids) if posts else ():
        for post in posts:
            risk = SocialMediaRiskFlagged(
                risk_id=uuid4(), platform=post.subject, summary=post.quote, seen_at=seen_at
            )
            SocialMediaRisks.of(case).flag(risk, tx.system)
        tx.save(case)
