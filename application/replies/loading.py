"""A case's replies, and their review."""

from uuid import UUID

from application.cases.lookup import find_case
from application.ledger.reading import Reading
from application.replies.reading_ahead import Reader
from domain.actors import Role
from domain.cases.case import Case
from domain.refusals import NotFound
from domain.replies.checks import ReadText, read_text
from domain.replies.events import Content
from domain.replies.reply import Reply, ReplyStatus
from domain.replies.review import Review
from projections.indexes.outgoing import replies_of
from projections.reply_standing import standing_of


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


def read_content(ledger: Reading, reader: Reader, content: Content) -> ReadText:
    rules, is_own = ledger.rules.replies, content.subject is not None
    return reader(read_text, content.text, content.kind, rules, content.sent_subject, content.public, is_own)


def review_text(ledger: Reading, reader: Reader, case: Case, content: Content, author: Role) -> Review:
    read = read_content(ledger, reader, content)
    return Review(content, read, ledger.rules.replies, standing_of(ledger, case, author))


def review_reply(ledger: Reading, reader: Reader, reply: Reply) -> Review:
    return review_text(ledger, reader, case_of(ledger, reply), reply.content, reply.written[0].actor.role)
