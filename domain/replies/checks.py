"""The checks on a reply. Each gives at most one problem, in the order of `ProblemCode`."""

from collections.abc import Collection
from dataclasses import dataclass

from domain.refusals import TooLarge
from domain.replies.backing import Standing
from domain.replies.claims import Claims
from domain.replies.comparison import Backing
from domain.replies.form import banned_phrase, placeholder, too_long
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.problems import WAIVABLE, Problem, ProblemCode
from domain.replies.rules import ReplyRules
from domain.replies.wording.admissions import admissions, fault_admission
from domain.replies.wording.clauses import Draft
from domain.replies.wording.coupons import coupons, public_coupon
from domain.replies.wording.notes import meta_commentary
from domain.text import count_words

__all__ = [
    "CHECKS_VERSION",
    "MAX_REPLY_LENGTH",
    "WAIVABLE",
    "Problem",
    "ProblemCode",
    "Standing",
    "admits_fault",
    "check_reply",
    "check_wording",
    "count_words",
    "holds_money",
]

CHECKS_VERSION = "checks/3"
"""Recorded beside a result. It changes whenever some text would get another result."""

MAX_REPLY_LENGTH = 50_000


@dataclass(frozen=True)
class ReadText:
    """All that the words show. Holding it against a case reads none of them again."""

    of_form: tuple[Problem | None, ...]
    admission: Problem | None
    claims: Claims
    holds_money: bool

    @property
    def is_harmless(self) -> bool:
        return not self.holds_money and self.admission is None

    def wording_problems(self, fault_confirmed: bool = False) -> tuple[Problem, ...]:
        return tuple(filter(None, (*self.of_form, None if fault_confirmed else self.admission)))

    def problems(self, backing: Backing, declared: Collection[str] = ()) -> tuple[Problem, ...]:
        of_wording = self.wording_problems(backing.standing.fault_confirmed)
        return (*of_wording, *filter(None, backing.problems(declared)))


def read_text(
    text: str,
    kind: ReplyKind,
    rules: ReplyRules,
    subject: str | None = None,
    public: bool = False,
    subject_counts: bool = True,
) -> ReadText:
    """The slow part of the checks. A subject that the author did not write counts towards no word limit."""
    draft = _draft(text, subject)
    offers = coupons(draft)
    in_public = offers if public or KINDS[kind].public else ()
    claims = Claims.of(draft, in_public)
    of_form = (
        too_long(draft.original if subject_counts else text, kind, rules),
        banned_phrase(draft, kind, rules),
        meta_commentary(draft),
        placeholder(draft),
        public_coupon(in_public),
    )
    return ReadText(of_form, fault_admission(draft), claims, bool(claims.passages or offers))


def check_wording(
    text: str,
    kind: ReplyKind,
    rules: ReplyRules,
    *,
    subject: str | None = None,
    public: bool = False,
    fault_confirmed: bool = False,
) -> tuple[Problem, ...]:
    """The six checks that need no case."""
    return read_text(text, kind, rules, subject, public).wording_problems(fault_confirmed)


def check_reply(
    text: str,
    kind: ReplyKind,
    rules: ReplyRules,
    standing: Standing,
    *,
    subject: str | None = None,
    public: bool = False,
) -> tuple[Problem, ...]:
    """All the checks, before an approver has declared anything."""
    read = read_text(text, kind, rules, subject, public)
    return read.problems(Backing(read.claims, standing))


def holds_money(text: str) -> bool:
    """Whether the text has any figure, even a price, or may promise money, points or a remedy."""
    return read_text(text, ReplyKind.GENERAL, ReplyRules()).holds_money


def admits_fault(text: str) -> bool:
    """Whether the text admits a product fault, confirmed by legal or not."""
    return any(admissions(_draft(text)))


def _draft(text: str, subject: str | None = None) -> Draft:
    whole = f"{subject}\n\n{text}" if subject else text
    if len(whole) > MAX_REPLY_LENGTH:
        raise TooLarge(
            f"The reply has {len(whole):,} characters, and the most is {MAX_REPLY_LENGTH:,}. Shorten it."
        )
    return Draft(whole)
