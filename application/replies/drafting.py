"""Writing a reply: a draft, an edit, a dry run, and an answer that has been given already."""

from collections.abc import Sequence
from datetime import date, timedelta
from uuid import UUID

from pydantic import Field

from application.cases.lookup import addressed_case, find_case
from application.ledger.callers import CASEWORKERS, READERS
from application.ledger.reading import Reading
from application.ledger.transaction import Transaction
from application.ledger.use_cases import Receipt, View, query
from application.replies.commands import reading_command
from application.replies.composing import Kind, NewReply, compose
from application.replies.loading import case_of, find_reply, read_content, review_text
from application.replies.reading_ahead import Reader
from application.replies.views import ProblemView, problem_views, words_in
from domain.accounts.contracts import Contracts
from domain.actors import Role
from domain.cases.case import Case
from domain.delivery.channels import channel_name, is_public
from domain.model import Code, Line, Model, Prose
from domain.moments import Moment, instant, placed
from domain.refusals import InvalidInput
from domain.replies.checks import CHECKS_VERSION, read_text
from domain.replies.events import (
    AnswerRecorded,
    ChatAnswerRecorded,
    Content,
    PhoneAnswerRecorded,
    ReplyDrafted,
)
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.problems import Problem, ProblemCode
from domain.replies.reply import Reply
from domain.replies.rules import ReplyRules
from projections.dossier import Dossier

PHONE, LIVE_CHAT = "phone", "live_chat"

_CLOCK_SKEW = timedelta(minutes=5)
_ONLY_IN_WRITING = (ProblemCode.TOO_LONG, ProblemCode.META_COMMENTARY, ProblemCode.PLACEHOLDER)


class ReplyChange(Model):
    """A field that is left out stays. A null `subject` or `answers` goes back to its default."""

    kind: Kind | None = None
    channel: Code | None = None
    to: Line | None = None
    text: Prose | None = Field(default=None, examples=["I will write again on Monday."])
    subject: Line | None = None
    public: bool | None = None
    answers: UUID | None = None


class Wording(Model):
    kind: Kind
    text: Prose = Field(examples=["Dear [Name], we will refund $900."])
    subject: Line | None = None
    public: bool = False
    channel: Code | None = None
    to: Line | None = Field(default=None, description="Ignored, so that a draft's body can be checked.")

    @property
    def in_public(self) -> bool:
        return self.public or is_public(channel_name(self.channel or ""))


class CheckResult(View):
    words: int
    word_limit: int | None = Field(description="A reply stays under it.")
    problems: list[ProblemView]
    unexplained: list[str] = Field(
        description="What an approver would have to declare. With no case, every figure and promise."
    )
    checklist: list[str]


class GivenAnswer(Model):
    to: Line = Field(description="Who was spoken to.", examples=["Ann Lee"])
    text: Prose = Field(description="What they were told.", examples=["A technician comes on Friday."])
    kind: Kind = ReplyKind.GENERAL
    occurred_at: Moment | None = None

    def content(self, channel: str) -> Content:
        return Content(kind=self.kind, channel=channel, to=self.to, text=self.text)


def read_draft(ledger: Reading, reader: Reader, reference: str, request: NewReply) -> None:
    read_content(
        ledger, reader, compose(ledger, reader, Dossier(ledger, find_case(ledger, reference)), request)
    )


@reading_command(*CASEWORKERS, ahead=read_draft)
def draft_reply(tx: Transaction, reader: Reader, reference: str, request: NewReply) -> Receipt:
    reply = start_reply(tx, reader, addressed_case(tx, reference), request)
    tx.save(reply)
    return Receipt(id=reply.id)


def start_reply(
    tx: Transaction, reader: Reader, case: Case, request: NewReply, template_language: str | None = None
) -> Reply:
    case.require_unmerged()
    review = review_text(tx, reader, case, compose(tx, reader, Dossier(tx, case), request), tx.by.actor.role)
    drafted = ReplyDrafted(
        **dict(review.content),
        case_id=case.id,
        links=case.filing,
        template_language=template_language,
        problems=review.problems(),
        checks_version=CHECKS_VERSION,
    )
    return Reply.start(drafted, tx.by)


def _read_edit(ledger: Reading, reader: Reader, reference: str, reply_id: UUID, change: ReplyChange) -> None:
    read_content(ledger, reader, _edited(ledger, reader, find_reply(ledger, reference, reply_id), change))


@reading_command(*CASEWORKERS, ahead=_read_edit)
def edit_reply(
    tx: Transaction, reader: Reader, reference: str, reply_id: UUID, change: ReplyChange
) -> Receipt:
    reply = tx.about(find_reply(tx, reference, reply_id))
    content = _edited(tx, reader, reply, change)
    reply.edit(review_text(tx, reader, case_of(tx, reply), content, reply.written[0].actor.role), tx.by)
    tx.save(reply)
    return Receipt(id=reply.id)


def _edited(ledger: Reading, reader: Reader, reply: Reply, change: ReplyChange) -> Content:
    dossier = Dossier(ledger, case_of(ledger, reply))
    kept = {name: getattr(reply.content, name) for name in NewReply.model_fields}
    given = change.model_dump(exclude_unset=True)
    given = {
        name: value for name, value in given.items() if value is not None or name in {"subject", "answers"}
    }
    readdressed = any(given.get(name, kept[name]) != kept[name] for name in ("to", "channel"))
    if readdressed or kept["answers"] not in {message.id for message in dossier.messages}:
        kept["answers"] = None
    return compose(ledger, reader, dossier, NewReply(**kept | given))


def _read_given_answer(ledger: Reading, reader: Reader, reference: str, request: GivenAnswer) -> None:
    read_content(ledger, reader, request.content(PHONE))


@reading_command(*CASEWORKERS, ahead=_read_given_answer)
def record_phone_answer(tx: Transaction, reader: Reader, reference: str, request: GivenAnswer) -> Receipt:
    return _record_given(tx, reader, reference, request, PhoneAnswerRecorded, PHONE)


@reading_command(*CASEWORKERS, ahead=_read_given_answer)
def record_chat_answer(tx: Transaction, reader: Reader, reference: str, request: GivenAnswer) -> Receipt:
    return _record_given(tx, reader, reference, request, ChatAnswerRecorded, LIVE_CHAT)


def _record_given(
    tx: Transaction,
    reader: Reader,
    reference: str,
    request: GivenAnswer,
    kind: type[AnswerRecorded],
    channel: str,
) -> Receipt:
    """It has been said, so the checks can only put on record what was wrong with it."""
    case = addressed_case(tx, reference)
    case.require_unmerged()
    said_at = _past_moment(Dossier(tx, case), request.occurred_at) if request.occurred_at else None
    problems = review_text(tx, reader, case, request.content(channel), tx.by.actor.role).problems()
    recorded = kind(
        **dict(request.content(channel)),
        case_id=case.id,
        links=case.filing,
        problems=tuple(problem for problem in problems if problem.code not in _ONLY_IN_WRITING),
        checks_version=CHECKS_VERSION,
    )
    reply = Reply.start(recorded, tx.by, said_at)
    tx.save(reply)
    return Receipt(id=reply.id)


@query(*READERS)
def check_on_case(ledger: Reading, reference: str, request: Wording) -> CheckResult:
    content = Content(
        kind=request.kind,
        channel="none",
        to="",
        subject=request.subject,
        text=request.text,
        public=request.in_public,
    )
    author = Role.MANAGER if Role.MANAGER in ledger.caller.roles else Role.AGENT
    review = review_text(ledger, Reader(), find_case(ledger, reference), content, author)
    return _result(request, ledger.rules.replies, review.problems(), review.backing.unexplained)


@query(*READERS)
def check_without_case(ledger: Reading, request: Wording) -> CheckResult:
    return check_alone(request, ledger.rules.replies)


def check_alone(request: Wording, rules: ReplyRules) -> CheckResult:
    """The first six checks, as if legal had confirmed nothing."""
    read = read_text(request.text, request.kind, rules, request.subject, request.in_public)
    return _result(request, rules, read.wording_problems(), read.claims.passages)


def _result(
    request: Wording, rules: ReplyRules, problems: Sequence[Problem], unexplained: list[str]
) -> CheckResult:
    return CheckResult(
        words=words_in(request.subject, request.text),
        word_limit=rules.word_limit(request.kind),
        problems=problem_views(problems),
        unexplained=unexplained,
        checklist=list(KINDS[request.kind].checklist),
    )


def _past_moment(dossier: Dossier, moment: date) -> date:
    zone = Contracts.of(dossier.account).zone_or_utc(moment)
    if instant(moment, zone) > dossier.as_of + _CLOCK_SKEW:
        raise InvalidInput("is in the future; record an answer after it was given", "occurred_at")
    return placed(moment, zone)
