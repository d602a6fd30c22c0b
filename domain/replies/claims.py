"""All that a draft says which its case must back. Reading it is slow, and needs no case."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from domain.amounts.prose import Amount
from domain.money import MINOR_DIGITS
from domain.replies.problems import shortened
from domain.replies.wording.benefits import Benefit
from domain.replies.wording.clauses import Draft
from domain.replies.wording.figures import is_percentage, stands_alone
from domain.replies.wording.guarantees import announced_decisions, guarantees
from domain.replies.wording.mentions import mentions
from domain.replies.wording.promises import Promise, promised_remedies, promises
from domain.replies.wording.stated import stated_amounts
from domain.text import Phrase

_ANY_UNIT = tuple(MINOR_DIGITS)
_FURTHER = Phrase(r"""
    (?:\b(?:another|a further|an additional|an extra|a second) |(?:再|另外?|额外)[^,\d]{0,6})\Z""")
_REPEATED = Phrase(r"""
    [ ]?(?:(?:[a-z]{1,12} ){0,2}(?:an? (?:month|year|week|day)|each|every|per(?! (?:our|the|your|clause))
    |monthly|weekly|daily|twice)\b|/ ?[a-z月年天]|[x×] ?\d)""")
_REPEATED_BEFORE = Phrase(
    r"(?:每[^,\d]{1,8}|\b(?:each|every) (?:month|year|week|day)\b[^.\n]{0,30}|\d ?[x×] ?)\Z"
)
_PERCENT_SIGN = Phrase(r" ?%| per ?cent")
_DISCOUNT = Phrase(r" ?(?:%|per ?cent) (?:off|discount)")


@dataclass(frozen=True)
class Figure:
    quote: str
    """As written. The approver declares it by these words."""
    passage: str
    start: int
    """In the original text."""
    value: Decimal | None
    units: tuple[str, ...]
    """Those of a grant that it could match."""
    is_further: bool
    """Worded as coming on top of another amount."""
    is_repeated: bool
    """As in "$50 a month", which is more than a grant of $50."""
    is_discount: bool


@dataclass(frozen=True)
class Claims:
    text: str
    figures: dict[Amount, Figure]
    stated: tuple[Amount, ...]
    """The figures that are not refused, supposed or only repeated."""
    promises: tuple[Promise, ...]
    remedies: tuple[Promise, ...]
    mentions: tuple[Promise, ...]
    guarantees: tuple[str, ...]
    decisions: tuple[str, ...]
    """Passages that call a request approved."""
    public_coupons: tuple[str, ...]

    @classmethod
    def of(cls, draft: Draft, public_coupons: tuple[str, ...]) -> Self:
        remedies = tuple(promised_remedies(draft))
        return cls(
            text=draft.original,
            figures={amount: _figure(draft, amount) for amount in draft.figures},
            stated=tuple(stated_amounts(draft)),
            promises=tuple(promises(draft)),
            remedies=remedies,
            mentions=tuple(mentions(draft, remedies)),
            guarantees=tuple(guarantees(draft)),
            decisions=tuple(announced_decisions(draft)),
            public_coupons=public_coupons,
        )

    @property
    def passages(self) -> list[str]:
        """Every figure, and every passage that may promise something without one."""
        worded = (
            one for one in (*self.promises, *self.remedies, *self.mentions) if isinstance(one.what, Benefit)
        )
        figures = (figure.quote for figure in self.figures.values())
        return list(dict.fromkeys([*figures, *(declarable(one.quote) for one in worded)]))


def declarable(passage: str) -> str:
    """On one short line, so that it can be copied into a declaration."""
    return shortened(" ".join(passage.split()))


def _figure(draft: Draft, amount: Amount) -> Figure:
    text, lead = draft.text, draft.text[max(0, amount.start - 50) : amount.start]
    sign = _PERCENT_SIGN.match(text, amount.end)
    end = sign.end() if sign else amount.end
    is_in_any_unit = not amount.name and stands_alone(text, amount) and not is_percentage(text, amount)
    return Figure(
        quote=declarable(draft.quote(amount.start, end)),
        passage=draft.passage_at(amount.start),
        start=draft.span(amount.start, end)[0],
        value=amount.value,
        units=_ANY_UNIT if is_in_any_unit else amount.units,
        is_further=bool(_FURTHER.search(lead)),
        is_repeated=bool(_REPEATED.match(text, end) or _REPEATED_BEFORE.search(lead)),
        is_discount=bool(_DISCOUNT.match(text, amount.end)),
    )
