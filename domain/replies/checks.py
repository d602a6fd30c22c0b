"""The nine checks on a reply. Each gives at most one problem, in the order of `ProblemCode`."""

from domain.refusals import TooLarge
from domain.replies.admissions import admissions, fault_admission
from domain.replies.backing import check_backing
from domain.replies.clauses import Draft
from domain.replies.coupons import public_coupon
from domain.replies.form import banned_phrase, placeholder, too_long
from domain.replies.kinds import KINDS, ReplyKind
from domain.replies.notes import meta_commentary
from domain.replies.problems import WAIVABLE, Problem, ProblemCode
from domain.replies.promises import promises
from domain.replies.remedies import promised_remedies
from domain.replies.rules import ReplyRules
from domain.replies.standing import Standing
from domain.replies.text import count_words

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

CHECKS_VERSION = "checks/1"
"""Recorded beside a result. It changes whenever some text would get another result."""

MAX_REPLY_LENGTH = 50_000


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
    found = _wording(_read(text, subject), kind, rules, public, fault_confirmed)
    return tuple(filter(None, found))


def check_reply(
    text: str,
    kind: ReplyKind,
    rules: ReplyRules,
    standing: Standing,
    *,
    subject: str | None = None,
    public: bool = False,
) -> tuple[Problem, ...]:
    """All nine checks."""
    draft = _read(text, subject)
    found = (*_wording(draft, kind, rules, public, standing.fault_confirmed), *check_backing(draft, standing))
    return tuple(filter(None, found))


def holds_money(text: str) -> bool:
    """Whether the text names any amount, even a price, or promises money, points or a remedy."""
    draft = _read(text)
    return bool(
        draft.amounts or any(promises(draft)) or any(promised_remedies(draft)) or public_coupon(draft)
    )


def admits_fault(text: str) -> bool:
    """Whether the text admits a product fault, confirmed by legal or not."""
    return any(admissions(_read(text)))


def _read(text: str, subject: str | None = None) -> Draft:
    whole = f"{subject}\n\n{text}" if subject else text
    if len(whole) > MAX_REPLY_LENGTH:
        raise TooLarge(
            f"The reply has {len(whole):,} characters, and the most is {MAX_REPLY_LENGTH:,}. Shorten it."
        )
    return Draft(whole)


def _wording(
    draft: Draft, kind: ReplyKind, rules: ReplyRules, public: bool, fault_confirmed: bool
) -> tuple[Problem | None, ...]:
    return (
        too_long(draft.original, kind, rules),
        banned_phrase(draft, kind, rules),
        meta_commentary(draft),
        placeholder(draft),
        public_coupon(draft) if public or KINDS[kind].public else None,
        None if fault_confirmed else fault_admission(draft),
    )
