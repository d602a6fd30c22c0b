"""A case's replies, and what the case backs them with."""

from uuid import UUID

from application.cases.lookup import find_case
from application.ledger.reading import Reading
from domain.actors import Role
from domain.cases.case import Case
from domain.cases.compensations import Compensations, CompensationStatus
from domain.cases.escalations import Escalations
from domain.cases.legal import Legal
from domain.money import Money
from domain.refusals import NotFound
from domain.replies.events import Content
from domain.replies.reply import Reply, ReplyStatus
from domain.replies.review import Review
from domain.replies.standing import Standing
from projections.indexes.replies import replies_of


def case_replies(ledger: Reading, case: Case) -> list[Reply]:
    """With those of the cases that were merged into it."""
    return ledger.get_many(Reply, replies_of(ledger.db, [case.id, *case.absorbed]))


def outstanding_replies(ledger: Reading, case: Case) -> list[Reply]:
    """Those that still need a manager: approved and not yet sent, or in doubt. A queued one needs nobody."""
    needing = (ReplyStatus.APPROVED, ReplyStatus.OUTCOME_UNKNOWN)
    return [reply for reply in case_replies(ledger, case) if reply.status in needing]


def find_reply(ledger: Reading, reference: str, reply_id: UUID) -> Reply:
    case, reply = find_case(ledger, reference), ledger.find(Reply, reply_id)
    if reply is None or reply.case_id not in (case.id, *case.absorbed):
        raise NotFound("This case has no reply with that id.")
    return reply


def case_of(ledger: Reading, reply: Reply) -> Case:
    case = ledger.get(Case, reply.case_id)
    while case.merged_into:
        case = ledger.get(Case, case.merged_into)
    return case


def standing_of(ledger: Reading, case: Case, author: Role) -> Standing:
    cases = [case, *ledger.get_many(Case, case.absorbed)]
    grants = [grant for each in cases for grant in Compensations.of(each).all]
    backed = (CompensationStatus.APPROVED, CompensationStatus.ISSUED)

    def amounts(status: CompensationStatus) -> tuple[Money, ...]:
        return tuple(grant.money for grant in grants if grant.status is status and grant.money)

    return Standing(
        fault_confirmed=Legal.of(case).fault_confirmed,
        approved=amounts(CompensationStatus.APPROVED),
        issued=amounts(CompensationStatus.ISSUED),
        escalated=amounts(CompensationStatus.ESCALATED),
        limits=tuple(ledger.rules.compensation.limits_of(author).values()),
        remedies=tuple(grant.remedy for grant in grants if grant.remedy and grant.status in backed),
        escalation_open=bool(Escalations.of(case).open),
    )


def review_text(ledger: Reading, case: Case, content: Content, author: Role) -> Review:
    return Review(content, ledger.rules.replies, standing_of(ledger, case, author))


def review_reply(ledger: Reading, reply: Reply) -> Review:
    return review_text(ledger, case_of(ledger, reply), reply.content, reply.written[0].actor.role)
