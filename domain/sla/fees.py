"""The fee that a credit or a cap is a share of: fixed, raised at each renewal, or as invoiced."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction

from domain.money import Money, plain
from domain.names import code_key
from domain.sla.facts import Contract, Invoice
from domain.sla.misses import Miss, rounded, shown
from domain.sla.periods import MONTHS, Period, PeriodKind, months_after
from domain.sla.remedies import Cap, Credit
from domain.sla.results import OpenCode, OpenPoint
from domain.sla.schedule import DAY
from domain.sla.terms import Terms

Price = tuple[Fraction, str]
"""An amount, and how it was worked out."""

_MAX_UPLIFT = 1000


class FeeUnknown(Exception):
    def __init__(self, code: OpenCode, message: str) -> None:
        super().__init__(message)
        self.point = OpenPoint(code=code, message=message)


def fee(contract: Contract, kind: PeriodKind, day: date, resource: str | None = None) -> Price:
    """For the month, quarter or year around the day: of one resource, or else of the whole account."""
    terms = contract.terms
    own = next((one.monthly_fee for one in terms.resources if one.name == resource), None)
    if own:
        return _fixed(terms, Fraction(own.amount), str(own), 1, kind, day)
    if terms.invoiced_in:
        return _invoiced(contract, kind, day, resource)
    if resource is None or len(terms.resources) == 1:
        if money := terms.annual_value or terms.monthly_fee:
            return _fixed(
                terms, Fraction(money.amount), str(money), 1 if terms.monthly_fee else 12, kind, day
            )
        if terms.resources and resource is None:
            total = sum((fee(contract, kind, day, one.name)[0] for one in terms.resources), Fraction(0))
            return total, shown(total, terms.unit)
    whose = f" for {resource}" if resource else ""
    raise FeeUnknown("fee_missing", f"The terms give no fee{whose}. A manager adds it to them.")


def annual_fee(terms: Terms, day: date) -> Money | None:
    """What the terms fix for a year, if they fix anything."""
    if (uplift := _uplift(terms, day)) > _MAX_UPLIFT:
        return None
    if terms.annual_value and uplift == 1:
        return terms.annual_value
    fees = [terms.monthly_fee] if terms.monthly_fee else [one.monthly_fee for one in terms.resources]
    total = 12 * sum((Fraction(money.amount) for money in fees if money and all(fees)), Fraction(0))
    total = Fraction(terms.annual_value.amount) if terms.annual_value else total
    amount = rounded(total * uplift, terms.unit)
    return Money.model_construct(amount=amount, unit=terms.unit) if total and terms.unit else None


def fee_kind(credit: Credit, terms: Terms) -> PeriodKind:
    if credit.fee:
        return credit.fee
    if credit.tiers:
        return terms.uptime_period if credit.metric == "uptime" else credit.period or "month"
    # Terms that still lack their fee count as annual, which is what a share for each breach always meant.
    is_monthly = terms.monthly_fee or terms.invoiced_in or (terms.resources and not terms.annual_value)
    return "year" if credit.percent_per_breach and not is_monthly else "month"


def credit_fee(miss: Miss) -> Price:
    assert miss.credit is not None
    return fee(miss.contract, fee_kind(miss.credit, miss.contract.terms), miss.day, miss.resource)


def percent_of(percent: Decimal, price: Price) -> Price:
    return price[0] * Fraction(percent) / 100, f"{plain(percent)}% × {price[1]}"


def service_for(miss: Miss, parts_of_a_year: int) -> Price:
    """The fee for one day (365) or one hour (8,760) of service."""
    amount, text = fee(miss.contract, "month", miss.day, miss.resource)
    return amount * 12 / parts_of_a_year, f"{text} × 12 ÷ {parts_of_a_year:,}"


def cap_limit(cap: Cap, miss: Miss, resource: str | None) -> Fraction:
    contract, day = miss.contract, miss.day
    if cap.amount:
        return Fraction(cap.amount.amount)
    if cap.days and cap.period == "breach":
        return fee(contract, "month", day, resource)[0] * cap.days / contract.terms.period(day).days
    if cap.days:
        return fee(contract, "month", day, resource)[0] * 12 * cap.days / 365
    share = Fraction(cap.percent or 0) / 100
    if cap.period == "12_months":
        return share * _mean(contract, twelve_months_to(day), day, resource) * MONTHS[cap.fee or "year"]
    if cap.period == "breach":
        return share * fee(contract, cap.fee or "month", day, resource)[0]
    return share * fee(contract, cap.fee or cap.period, day, resource)[0]


def twelve_months_to(day: date) -> Period:
    return Period(months_after(day, -12) + DAY, day)


def _fixed(terms: Terms, amount: Fraction, text: str, months: int, kind: PeriodKind, day: date) -> Price:
    if MONTHS[kind] == months and not terms.uplift_percent:
        return amount, text
    times, uplift = Fraction(MONTHS[kind], months), _uplift(terms, day)
    if uplift > _MAX_UPLIFT:
        message = f"Uplifts raise the fee over {_MAX_UPLIFT:,} times. A manager corrects the terms."
        raise FeeUnknown("fee_missing", message)
    if uplift != 1:
        count = terms.renewals_by(day)
        rise = f"{count} uplift{'s' if count > 1 else ''} of {plain(terms.uplift_percent or Decimal(0))}%"
        text = f"{shown(amount * uplift, terms.unit)} ({text} after {rise})"
    scale = "" if times == 1 else f" × {times}" if times > 1 else f" ÷ {1 / times}"
    return amount * uplift * times, text + scale


def _uplift(terms: Terms, day: date) -> Fraction:
    return (1 + Fraction(terms.uplift_percent or 0) / 100) ** terms.renewals_by(day)


def _invoiced(contract: Contract, kind: PeriodKind, day: date, resource: str | None) -> Price:
    """A year's invoices are not all in until it ends, so its fee is twelve times their mean so far."""
    terms = contract.terms
    period = terms.period(day, kind)
    if kind == "year":
        mean = _mean(contract, period, day, resource)
        return mean * 12, f"12 × the mean invoice of {shown(mean, terms.unit)}"
    starts = (months_after(period.first, n) for n in range(MONTHS[kind]))
    months = [month for month in map(terms.period, starts) if _is_covered(terms, month)]
    total = sum((_required(contract, month, resource) for month in months), Fraction(0))
    return total, f"{shown(total, terms.unit)} invoiced"


def _mean(contract: Contract, span: Period, day: date, resource: str | None) -> Fraction:
    """The mean monthly fee up to the day's month. A month with no invoice on record is left out."""
    terms = contract.terms
    fees = [fee(contract, "month", day, resource)[0]]
    for earlier in (terms.period(months_after(terms.period(day).last, -n) - 5 * DAY) for n in range(1, 12)):
        if earlier.last >= span.first and _is_covered(terms, earlier):
            try:
                fees.append(fee(contract, "month", earlier.last, resource)[0])
            except FeeUnknown:
                continue
    return sum(fees, Fraction(0)) / len(fees)


def _is_covered(terms: Terms, month: Period) -> bool:
    return month.last >= (terms.starts or date.min) and month.first <= terms.last_day


def _required(contract: Contract, month: Period, resource: str | None) -> Fraction:
    """What a manager entered goes before what billing recorded, and a total before its parts."""
    terms = contract.terms
    found = [one for one in contract.invoices if one.day in month and one.money.unit == terms.unit]
    whole = [one for one in found if one.resource is None]
    entered = [one for one in whole if one.entered]
    _require_one_payer(found, month, resource)
    parts = {code_key(one.resource): one for one in found if one.resource}
    if resource and (part := parts.get(code_key(resource))):
        return Fraction(part.money.amount)
    if whole and (resource is None or len(terms.resources) == 1):
        return max(
            sum((Fraction(one.money.amount) for one in entered[-1:] or whole), Fraction(0)), Fraction(0)
        )
    if resource is None and terms.resources:
        return sum((fee(contract, "month", month.last, one.name)[0] for one in terms.resources), Fraction(0))
    whose = f" for {resource}" if resource else ""
    raise FeeUnknown(
        "invoice_missing",
        f"No invoice in {terms.unit} is on record{whose} from {month}. A manager enters it on the account.",
    )


def _require_one_payer(invoices: Sequence[Invoice], month: Period, resource: str | None) -> None:
    """Merged accounts may have been billed apart, or have had one invoice entered twice."""
    own = [one for one in invoices if resource and code_key(one.resource or "") == code_key(resource)]
    own = own or [one for one in invoices if one.resource is None]
    entered = [one.payer for one in own if one.entered]
    if entered and entered[-1] and len({one.payer for one in own}) > 1:
        message = (
            f"Accounts that were merged each have an invoice from {month}. A manager enters the whole fee."
        )
        raise FeeUnknown("invoice_missing", message)
