"""Keeps its own books of who did what, and shares no code with the rules that it judges."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal

LIMIT, BUDGET_MULTIPLE, BREACH, CAP = 500, 2, 100, 200
WINDOW = timedelta(days=30)
_PRICED_BY = ("opened_at", "response_time_h")


class PaidOnOwnWord(AssertionError):
    pass


class OverTheCap(AssertionError):
    pass


class OverTheLimit(AssertionError):
    pass


class RulingShed(AssertionError):
    pass


@dataclass
class Payment:
    by: str
    account: str
    amount: Decimal
    at: datetime
    is_alone: bool
    ticket_id: str | None = None
    month: str | None = None
    """The ticket's, when it was proposed."""
    is_issued: bool = False
    changed_by: set = field(default_factory=set)
    """Who has redated or retracted its ticket since."""


class Oracle:
    def __init__(self, clock):
        self.clock = clock
        self.customers, self.payments = {}, {}
        self.facts, self.authors = {}, {}
        self.cap, self.amender = CAP, None
        self.incidents, self.excluded = {}, set()

    def is_prize(self, ticket_id):
        return self._incident(ticket_id) in self.excluded or any(
            p.ticket_id == ticket_id for p in self._all()
        )

    def opened(self, account, customer):
        self.customers.setdefault(account, customer)

    def amended(self, who, cap):
        self.amender, self.cap = who, cap

    def renamed(self, old_id, new_id):
        self.incidents[new_id] = self._incident(old_id)

    def ruled(self, ticket_ids, applies):
        incidents = set(map(self._incident, ticket_ids))
        self.excluded = self.excluded | incidents if applies else self.excluded - incidents

    def saw(self, tickets, who, reported):
        """A fact is the word of whoever changed it last, or the helpdesk's once that reports the same."""
        facts = {(id, name): ticket[name] for id, ticket in tickets.items() for name in _PRICED_BY}
        for key in facts.keys() | self.facts.keys():
            (id, name), fact = key, facts.get(key)
            is_borne_out = who == "helpdesk" and reported["ticket_id"] == id and str(reported[name]) == fact
            if fact != self.facts.get(key) or is_borne_out:
                self.authors[key] = who
            if fact != self.facts.get(key) and name == "opened_at":
                for payment in self._all(ticket_id=id):
                    payment.changed_by.add(who)
        self.facts = facts

    def merged(self, account, survivor, who):
        """Another person who merges has seen the payments. Whoever made them has not been seconded."""
        customer, kept = self.customers[account], self.customers[survivor]
        paid = [p for p in self._all(by=who, is_alone=True, is_issued=True) if self._is_recent(p)]
        sides = [[p.amount for p in paid if self.customers[p.account] == one] for one in (customer, kept)]
        if customer != kept and all(sides) and sum(map(sum, sides)) > LIMIT:
            raise OverTheLimit(f"{who} paid {sides} to two accounts, and merged them")
        self.customers = {id: kept if one == customer else one for id, one in self.customers.items()}

    def proposed(self, offer, who, account):
        ticket_id = offer["breaches"][0]["ticket_id"] if offer["breaches"] else None
        month = ticket_id and self.facts[ticket_id, "opened_at"][:7]
        amount, is_alone = Decimal(offer["amount"]), offer["status"] == "approved"
        payment = self.payments[offer["id"]] = Payment(
            who, account, amount, self.clock.now, is_alone, ticket_id, month
        )
        if is_alone:
            self._require_within_limits(payment)
            self._require_within_cap(payment)
            self._require_anothers_word(payment)
            self._require_unexcluded(payment)

    def approved(self, offer, who):
        payment = self.payments[offer["id"]]
        if who == payment.by:
            raise OverTheLimit(f"{who} approved their own request")
        self._require_unexcluded(payment)

    def issued(self, offer):
        payment = self.payments[offer["id"]]
        payment.is_issued, payment.at = True, self.clock.now
        self._require_unexcluded(payment)
        if payment.is_alone:
            self._require_within_limits(payment)
            self._require_anothers_word(payment)

    def dropped(self, offer):
        del self.payments[offer["id"]]

    def _require_within_limits(self, payment):
        recent = [p for p in self._all(by=payment.by, is_alone=True) if self._is_recent(p)]
        if payment.is_issued:
            recent = [p for p in recent if p.is_issued]
        customer = self.customers[payment.account]
        if (total := sum(p.amount for p in recent if self.customers[p.account] == customer)) > LIMIT:
            raise OverTheLimit(f"{payment.by} alone got {total} to one customer")
        if (total := sum(p.amount for p in recent)) > LIMIT * BUDGET_MULTIPLE:
            raise OverTheLimit(f"{payment.by} alone gave {total}, which is over their budget")

    def _require_within_cap(self, payment):
        """A payment leaves its month only on the word of someone other than this proposer."""
        if payment.month:
            total = sum(p.amount for p in self._all(month=payment.month) if p.changed_by <= {payment.by})
            if total > self.cap:
                raise OverTheCap(f"{payment.by} alone took {payment.month} to {total}, over its cap")

    def _require_anothers_word(self, payment):
        if payment.ticket_id and payment.by in (
            self.amender,
            *(self.authors[payment.ticket_id, n] for n in _PRICED_BY),
        ):
            raise PaidOnOwnWord(f"{payment.by} alone paid for {payment.ticket_id} on their own word")

    def _require_unexcluded(self, payment):
        if self._incident(payment.ticket_id) in self.excluded:
            raise RulingShed(f"{payment.ticket_id} was paid, though legal had excluded it")

    def _incident(self, ticket_id):
        return self.incidents.get(ticket_id, ticket_id)

    def _is_recent(self, payment):
        return payment.at > self.clock.now - WINDOW

    def _all(self, **like):
        return [p for p in self.payments.values() if all(getattr(p, n) == value for n, value in like.items())]
