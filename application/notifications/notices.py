"""What staff are told of an event, and who is told."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from application.delivery.staff import active_among, holders_of
from application.ledger.reading import Reading
from application.replies.loading import case_of
from domain.accounts.account import Account
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.commitments import CommitmentMissed, CommitmentNotice, Commitments
from domain.cases.compensations import Compensations
from domain.cases.escalations import LEGAL, EscalationEnded, EscalationRaised, Escalations
from domain.cases.timers import SlaEscalated, SlaWarningRaised, TimerFired
from domain.events import Entry
from domain.replies.events import AnswerRecorded, ReplyQueued
from domain.replies.reply import Reply
from projections.dossier import Dossier
from projections.findings.finding import caveat
from projections.findings.questions import suggestion_behind
from projections.findings.sources import Sources
from projections.indexes.principals import names_of

_LONGEST_DETAIL = 1500
_LONGEST_NAME = 120


@dataclass(frozen=True)
class Notice:
    case: Case
    headline: str
    details: list[str | None]
    readers: list[UUID | None]
    escalation_id: UUID | None = None

    @property
    def subject(self) -> str:
        return " ".join(f"[Internal] {self.case.key[:_LONGEST_NAME]}: {self.headline}".split())

    def text(self, ledger: Reading) -> str:
        account = ledger.get(Account, self.case.account_id).name
        about = f"{account[:_LONGEST_NAME]}, case {self.case.key}: {self.case.title[:_LONGEST_NAME]}"
        return "\n\n".join([about, *(_shortened(detail) for detail in self.details if detail)])


def notice_of(ledger: Reading, stream: Case | Reply, entry: Entry[Any]) -> Notice | None:
    """None when there is nothing to tell any more."""
    if isinstance(stream, Reply):
        return _about_reply(ledger, stream, entry)
    case, managers = stream, _managers(ledger)
    match event := entry.event:
        case EscalationRaised():
            return _asking(ledger, case, entry)
        case EscalationEnded():
            asker = Escalations.of(case).get(event.escalation_id).raised.actor.principal_id
            grant = Compensations.of(case).get(event.compensation_id) if event.compensation_id else None
            outcome = f"{grant.award.event.label}: {grant.status}." if grant else None
            return Notice(case, event.describe(), [outcome, event.reason], [asker, case.owner_id])
        case SlaEscalated() if event.escalation_id:
            # The escalation has a notice of its own.
            return None
        case TimerFired():
            readers = _owner_first(ledger, case.owner_id, managers, isinstance(event, SlaWarningRaised))
            return Notice(case, event.describe(), [], readers)
        case CommitmentNotice():
            commitment = Commitments.of(case).all[event.commitment_id]
            readers = _owner_first(ledger, event.owner_id, managers, not isinstance(event, CommitmentMissed))
            terms = f"{commitment.terms.label}: {commitment.terms.summary}"
            return Notice(case, event.describe(), [terms], readers) if commitment.outstanding else None
    return None


def _asking(ledger: Reading, case: Case, entry: Entry[EscalationRaised]) -> Notice | None:
    event, asker = entry.event, entry.actor.principal_id
    escalation = Escalations.of(case).get(event.escalation_id)
    if escalation.ended:
        return None
    desk = ledger.rules.compensation.desks.get(event.to)
    deciders = desk.members if desk else holders_of(ledger, Role.LEGAL if event.to == LEGAL else Role.MANAGER)
    details: list[str | None] = []
    if event.compensation_id:
        proposed = Compensations.of(case).get(event.compensation_id).proposed.event
        details.append(" ".join([f"{proposed.label}.", *(ground.message for ground in proposed.grounds)]))
    details.append(f"{names_of(ledger.db, [asker]).get(asker, 'Caseledger')}: {event.reason}")
    if asker is None and (
        read := suggestion_behind(Sources(Dossier(ledger, case)), event.topic, escalation.exclusion)
    ):
        details.append(f"This is {caveat(read)}: “{read.quote}”")
    readers: list[UUID | None] = [id for id in deciders if id != asker]
    # Only legal guidance settles an exclusion, so it gets no buttons.
    return Notice(case, event.describe(), details, readers, None if escalation.exclusion else escalation.id)


def _about_reply(ledger: Reading, reply: Reply, entry: Entry[Any]) -> Notice:
    senders = [queued.actor.principal_id for queued in reply.entries(ReplyQueued)[-1:]]
    is_given = isinstance(entry.event, AnswerRecorded)
    readers = _managers(ledger) if is_given else [*senders, *reply.writer_ids]
    details = [f"Reply {reply.id}, by {reply.channel} to {reply.content.to}, is {reply.status}."]
    details += [problem.message for problem in getattr(entry.event, "problems", ())]
    return Notice(case_of(ledger, reply), entry.event.describe(), [*details], readers)


def _managers(ledger: Reading) -> list[UUID | None]:
    return [*holders_of(ledger, Role.MANAGER)]


def _owner_first(
    ledger: Reading, owner_id: UUID | None, managers: list[UUID | None], is_early: bool
) -> list[UUID | None]:
    """The owner hears alone while there is time. Managers hear when it is late, or nobody owns it."""
    return [owner_id] if is_early and active_among(ledger, [owner_id]) else [owner_id, *managers]


def _shortened(text: str) -> str:
    return text if len(text) <= _LONGEST_DETAIL else text[: _LONGEST_DETAIL - 1] + "…"
