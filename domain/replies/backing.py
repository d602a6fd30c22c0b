"""What a case backs, and so what a reply on it may say."""

from collections.abc import Sequence

from domain.model import Code, Model
from domain.money import POINTS, Money
from domain.replies.completeness import Required
from domain.replies.wording.benefits import Benefit, benefits_of_remedy


class Standing(Model):
    fault_confirmed: bool = False
    """By legal; engineering's word does not count."""
    approved: tuple[Money, ...] = ()
    """Approved and not yet issued. Each grant belongs in only one of the three lists."""
    issued: tuple[Money, ...] = ()
    """Issued and not reversed."""
    escalated: tuple[Money, ...] = ()
    """Waiting for a decision."""
    granted_as: frozenset[Benefit] = frozenset()
    """Which of `refund`, `full_refund` and `service_credit` the approved and issued amounts make up."""
    issued_as: frozenset[Benefit] = frozenset()
    """The same, of the issued amounts alone."""
    limits: tuple[Money, ...] = ()
    """What the author may decide alone."""
    remedies: tuple[Code, ...] = ()
    """Approved non-cash remedies, such as `replacement`."""
    escalation_open: bool = False
    """For money or for a question. Any `escalated` amount implies it."""
    sentences: tuple[str, ...] = ()
    """The ledger's own words for a request that waits or was refused. They back the figures in them."""
    required: Required | None = None
    """Of a final response, if the case is under a regulator's deadline."""

    @property
    def granted(self) -> tuple[Money, ...]:
        return (*self.approved, *self.issued)

    @property
    def may_promise(self) -> set[Benefit]:
        remedies = {benefit for name in self.remedies for benefit in benefits_of_remedy(name)}
        return _benefits_of(self.granted) | self.granted_as | remedies

    @property
    def may_call_done(self) -> set[Benefit]:
        return _benefits_of(self.issued) | self.issued_as


def _benefits_of(amounts: Sequence[Money]) -> set[Benefit]:
    kinds = {Benefit.POINTS if money.unit == POINTS else Benefit.MONEY for money in amounts}
    return kinds | {Benefit.COMPENSATION} if kinds else kinds
