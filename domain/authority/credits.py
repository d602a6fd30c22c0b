"""Which breaches an SLA credit pays, and whether the contract still owes it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from domain.cases.compensations import BreachPayment
from domain.money import MINOR_DIGITS, Money, show_amount
from domain.names import ticket_key
from domain.refusals import InvalidInput, RuleBroken
from domain.sla.results import Breach, OpenPoint


class NothingOwed(RuleBroken):
    pass


class TermsUnconfirmed(RuleBroken):
    pass


class ExclusionPending(RuleBroken):
    pass


class ExceedsCreditOwed(RuleBroken):
    pass


class CreditNoLongerOwed(RuleBroken):
    pass


@dataclass(frozen=True)
class Owed:
    """A case's breaches in order of time, beside what has been offered for each."""

    breaches: Sequence[Breach]
    offered: Mapping[str, Decimal]
    open_points: Sequence[OpenPoint] = ()
    given: Mapping[str, Decimal] = field(default_factory=dict)
    """The overpayments that already cover other breaches."""

    def left(self, breach: Breach) -> Decimal:
        return breach.amount - self.offered.get(breach.key, Decimal(0))

    @property
    def unoffered(self) -> list[Breach]:
        """Those with something left to offer, whether it is owed or still provisional."""
        return [breach for breach in self.breaches if self.left(breach) > 0]

    def allocate(self, money: Money, named: Sequence[str] = ()) -> tuple[BreachPayment, ...]:
        """Pays the named breaches, or else all, in order and as far as the amount goes."""
        wanted = self._named(named) if named else self.breaches
        if named:
            self._require_settled(wanted)
        payable = [b for b in wanted if b.is_settled and b.unit == money.unit and self.left(b) > 0]
        available = min(sum(map(self.left, payable), Decimal(0)), self._total_left(money.unit))
        if money.amount > available:
            self._require_settled([breach for breach in wanted if self.left(breach) > 0])
            raise self._shortfall(wanted, money, available)
        whole = [
            BreachPayment(key=b.key, ticket_id=b.ticket_id, metric=b.metric, amount=self.left(b))
            for b in payable
        ]
        return cut_to(money.amount, whole)

    def require_still_owed(self, payments: Sequence[BreachPayment], unit: str) -> None:
        """`offered` must leave out the credit that is being checked."""
        keys = {paid.key for paid in payments}
        self._require_settled([b for b in self.breaches if b.key in keys and b.unit == unit])
        short = self.uncovered(payments, unit)
        if short or sum(paid.amount for paid in payments) > self._total_left(unit):
            tickets = ", ".join(dict.fromkeys(paid.ticket_id for paid in short or payments))
            raise CreditNoLongerOwed(
                f"The facts have changed, and this case no longer owes that much for {tickets}. "
                "Withdraw the credit, and propose what the SLA analysis now shows."
            )

    def uncovered(self, payments: Sequence[BreachPayment], unit: str) -> list[BreachPayment]:
        """The payments that are more than their breach is owed."""
        left = {b.key: self.left(b) for b in self.breaches if b.unit == unit and b.is_settled}
        # A row is rounded as a whole, so a later breach can move a cent from one share to another.
        slack = Decimal(1).scaleb(-MINOR_DIGITS[unit])
        return [paid for paid in payments if paid.key not in left or paid.amount > left[paid.key] + slack]

    def _total_left(self, unit: str) -> Decimal:
        """A breach that was overpaid lowers it."""
        own = (b for b in self.breaches if b.is_settled and b.unit == unit)
        return sum((self.left(b) + self.given.get(b.key, 0) for b in own), Decimal(0))

    def _named(self, names: Sequence[str]) -> list[Breach]:
        keys: set[str] = set()
        for name in names:
            found = {
                b.key for b in self.breaches if b.key == name or ticket_key(b.ticket_id) == ticket_key(name)
            }
            if not found:
                raise InvalidInput(
                    f"this case has no breach {name!r}; give a ticket id, or a key from its SLA analysis",
                    "breaches",
                )
            keys |= found
        return [breach for breach in self.breaches if breach.key in keys]

    def _require_settled(self, breaches: Sequence[Breach]) -> None:
        for breach in breaches:
            if not breach.confirmed:
                raise TermsUnconfirmed(
                    f"The terms that cover {breach.ticket_id} are unconfirmed, so its credit is provisional. "
                    "A manager confirms them first."
                )
            if breach.exemption_applies == "pending_legal":
                raise ExclusionPending(
                    f"An exclusion in the contract may apply to {breach.ticket_id}, so its credit is "
                    "provisional. Wait for legal's guidance."
                )

    def _shortfall(self, wanted: Sequence[Breach], money: Money, available: Decimal) -> RuleBroken:
        if available > 0:
            return ExceedsCreditOwed(
                f"The contract owes {show_amount(available, money.unit)} that has not been offered yet, "
                f"which is less than {money}. Propose no more than that; anything further is goodwill."
            )
        if units := sorted({b.unit for b in wanted if b.unit and b.unit != money.unit and self.left(b) > 0}):
            cause = f"The credit is owed in {' and '.join(units)}, and units are never converted"
        elif self.open_points and not any(self.offered.get(breach.key) for breach in wanted):
            cause = f"The credit is incomplete, so no amount is known yet. {self.open_points[0].message[:-1]}"
        elif any(self.offered.get(breach.key) for breach in wanted):
            cause = "A breach is paid once, and all that is owed has been offered or paid already"
        elif any(breach.exemption_applies == "yes" for breach in wanted):
            cause = "Legal ruled that an exclusion applies, so no credit is owed"
        else:
            cause = "This case has no breach that earns a credit under the account's terms"
        return NothingOwed(f"{cause}. See the SLA analysis, or propose goodwill.")


def cut_to(amount: Decimal, payments: Sequence[BreachPayment]) -> tuple[BreachPayment, ...]:
    """The first payments, as far as `amount` goes."""

    def cut(left: Decimal) -> Iterator[BreachPayment]:
        for payment in payments:
            if left > 0:
                yield payment.model_copy(update={"amount": min(left, payment.amount)})
            left -= payment.amount

    return tuple(cut(amount))
