"""The parts of a final response that the ledger words."""

from collections.abc import Sequence

from domain.cases.outcomes import Outcome
from domain.money import Money
from domain.replies.completeness import Recourse

_OUTCOMES = {
    Outcome.UPHELD: ("We uphold your complaint", "您的投诉成立"),
    Outcome.PARTLY_UPHELD: ("We partly uphold your complaint", "您的投诉部分成立"),
    Outcome.NOT_UPHELD: ("We do not uphold your complaint", "您的投诉不成立"),
    Outcome.WITHDRAWN: ("You have withdrawn your complaint", "您已撤回投诉"),
    Outcome.RESOLVED: ("We consider your complaint resolved", "您的投诉已解决"),
}


def word_outcome(outcome: Outcome | None, is_chinese: bool) -> str | None:
    return _OUTCOMES[outcome][is_chinese] if outcome in _OUTCOMES else None


def word_redress(amounts: Sequence[Money], is_chinese: bool) -> str:
    totals = map(str, Money.totals(amounts))
    return f"给予补偿{'、'.join(totals)}" if is_chinese else f"to grant redress of {' and '.join(totals)}"


def word_appeal(recourses: Sequence[Recourse], is_chinese: bool) -> str | None:
    return ("；或" if is_chinese else "; or ").join(_appeal(one, is_chinese) for one in recourses) or None


def _appeal(recourse: Recourse, is_chinese: bool) -> str:
    name, limit = recourse.names[0], recourse.limit_in_words(chinese=is_chinese)
    if is_chinese:
        when = f"在本答复之日起{limit}内" if limit else ""
        return f"{when}向 {name}{f'（{recourse.contact}）' if recourse.contact else ''}提出申诉"
    when = f" within {limit} of the date of this response" if limit else ""
    return f"take your complaint to the {name}{f' ({recourse.contact})' if recourse.contact else ''}{when}"
