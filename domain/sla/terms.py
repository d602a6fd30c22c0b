"""A contract's service levels.

Validation refuses what can never be right. `Terms.check` also refuses what is merely incomplete, which a
proposal read from a document may be, and confirmed terms may not.
"""

from collections.abc import Hashable, Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import Any, Self
from zoneinfo import ZoneInfo

from domain.moments import YEARS, day_of, parse_zone
from domain.money import Money
from domain.names import code_key
from domain.refusals import InvalidInput
from domain.sla.calendars import Calendar
from domain.sla.clauses import OtherCredit
from domain.sla.periods import Period, PeriodKind, months_after, months_between
from domain.sla.priorities import numbered_level
from domain.sla.remedies import Cap, Credit, Exclusion, Tier
from domain.sla.stated_terms import BY_PLAN, MAX_UNREAD, StatedTerms
from domain.sla.targets import Rung, Target, UptimeTarget

__all__ = [
    "MAX_UNREAD",
    "Calendar",
    "Cap",
    "Credit",
    "Exclusion",
    "Rung",
    "Target",
    "Terms",
    "Tier",
    "UptimeTarget",
]

# The years whose national holidays are stored where the terms leave a date open.
_UNDATED_YEARS = range(2015, 2046)
_MAX_YEARS = 100


class Terms(StatedTerms):
    """One version of a contract's service levels. A key that is not listed here is refused."""

    @property
    def zone(self) -> ZoneInfo:
        return parse_zone(self.timezone or "UTC")

    @property
    def unit(self) -> str | None:
        """The unit that credits are paid in."""
        return self.invoiced_in or next((money.unit for money in self.sums), None)

    @property
    def sums(self) -> list[Money]:
        fees = (self.annual_value, self.monthly_fee, *(one.monthly_fee for one in self.resources))
        fixed = (money for credit in self.credits for money in credit.fixed_sums)
        limits = (*(cap.amount for cap in self.caps), self.minimum_credit)
        return [money for money in (*fees, *fixed, *limits) if money]

    @property
    def last_day(self) -> date:
        return self.ends if self.ends and not self.renews_every_months else date.max

    @property
    def measures_uptime(self) -> bool:
        return bool(self.uptime) or any(one.metric == "uptime" for one in self.remedies)

    @property
    def pools_all_credits(self) -> bool:
        """Whether any breach can bear on any other, whatever its credit says."""
        return bool(self.caps or self.minimum_credit or any(t.share_percent for t in self.targets))

    @property
    def all_caps(self) -> list[Cap]:
        return [*self.caps, *(cap for credit in self.credits for cap in credit.all_caps)]

    @property
    def remedies(self) -> tuple[Credit | OtherCredit, ...]:
        return *self.credits, *self.other_credits

    @property
    def uptime_period(self) -> PeriodKind:
        credit = self.credit_for("uptime")
        return self.uptime.period if self.uptime else (credit and credit.period) or "month"

    def runs_on(self, day: date) -> bool:
        """Renewals included."""
        return (self.starts or date.min) <= day <= self.last_day

    def renewals_by(self, day: date) -> int:
        if not (self.ends and self.renews_every_months) or day <= self.ends:
            return 0
        return months_between(self.ends + timedelta(days=1), day) // self.renews_every_months + 1

    def term_ends(self, day: date) -> date | None:
        """The last day of the term that runs on this one."""
        if not (self.ends and (months := self.renewals_by(day) * (self.renews_every_months or 0))):
            return self.ends
        return months_after(self.ends + timedelta(days=1), months) - timedelta(days=1)

    def period(self, day: date, kind: PeriodKind = "month") -> Period:
        """The contract's month, quarter or year around the day."""
        return Period.around(day, kind, self.starts, self.billing_day)

    def on_plan(self, name: str | None) -> Self:
        """What holds on that plan: its own terms, and the general ones that they do not replace."""
        if not self.plans:
            return self
        key = code_key(name or "")
        held: dict[str, Any] = {
            field: tuple(one for one in getattr(self, field) if not one.plan or code_key(one.plan) == key)
            for field in BY_PLAN
        }
        for field in ("targets", "credits"):
            own = {subject_of(one) for one in held[field] if one.plan}
            held[field] = tuple(one for one in held[field] if one.plan or subject_of(one) not in own)
        plan = next((plan for plan in self.plans if code_key(plan.name) == key), None)
        if plan and (percent := plan.uptime_percent):
            general = self.uptime or UptimeTarget(percent=percent)
            held["uptime"] = general.model_copy(update={"percent": percent})
        if plan and plan.monthly_fee and not (self.annual_value or self.monthly_fee):
            held["monthly_fee"] = plan.monthly_fee
        return self.model_copy(update=held)

    def covers(self, day: date) -> bool:
        """Before any renewal. An instant is covered if its day in the contract's zone is."""
        if isinstance(day, datetime):
            day = day_of(day, self.zone)
        return (self.starts or date.min) <= day <= (self.ends or date.max)

    def overlaps(self, other: "Terms") -> bool:
        starts = max(self.starts or date.min, other.starts or date.min)
        return starts <= min(self.ends or date.max, other.ends or date.max)

    def calendar_of(self, target: Target) -> Calendar | None:
        return self.calendars[target.calendar] if isinstance(target.calendar, str) else target.calendar

    def priority_of(self, name: str) -> str | None:
        """The contract's name for a tool's priority, or None if it has none."""
        own = {code_key(p): p for p in (*self.priorities.values(), *(t.priority for t in self.targets)) if p}
        mapped = {code_key(theirs): ours for theirs, ours in self.priorities.items()}
        if found := own.get(code_key(mapped.get(code_key(name), name))):
            return found
        if (level := numbered_level(name)) is None:
            return None
        spellings = {ours: ours for ours in own.values()} | self.priorities
        alike = {own[code_key(ours)] for theirs, ours in spellings.items() if numbered_level(theirs) == level}
        return alike.pop() if len(alike) == 1 else None

    def credit_for(self, metric: str, priority: str | None = None) -> Credit | None:
        by_priority = {code_key(c.priority or ""): c for c in self.credits if c.metric == metric}
        return by_priority.get(code_key(priority or "")) or by_priority.get("")

    def check(self, *, fee_may_be_missing: bool = False) -> None:
        """Refuses terms that cannot be confirmed, because some clock or credit could not be worked out."""
        _check(self, fee_may_be_missing)

    def resolved(self) -> Self:
        """With each country's days written out, so that no later release of `holidays` changes a clock."""
        first = self.starts.year - 1 if self.starts else min(_UNDATED_YEARS[0], (self.ends or date.max).year)
        open_ended = max(_UNDATED_YEARS[-1], first + 20)
        last = self.ends.year + 2 if self.ends and not self.renews_every_months else open_ended
        years = range(max(first, YEARS[0]), min(last + 1, first + _MAX_YEARS, YEARS.stop))

        def resolve(calendar: Calendar, place: str) -> Calendar:
            try:
                return calendar.resolved(years)
            except ValueError as error:
                raise InvalidInput(str(error), f"{place}.country") from None

        calendars = {
            name: resolve(calendar, f"calendars.{name}") for name, calendar in self.calendars.items()
        }
        targets = tuple(
            target.model_copy(update={"calendar": resolve(target.calendar, f"targets.{index}.calendar")})
            if isinstance(target.calendar, Calendar)
            else target
            for index, target in enumerate(self.targets)
        )
        return self.model_copy(update={"calendars": calendars, "targets": targets})


def subject_of(term: Target | Credit) -> tuple[str, str]:
    return term.metric, code_key(term.priority or "")


def _check(terms: Terms, fee_may_be_missing: bool) -> None:
    for field in ("targets", "credits"):
        keys = ((subject_of(one), code_key(one.plan or "")) for one in getattr(terms, field))
        _refuse_repeats(field, "metric and priority", keys)
    for field, name in (("exclusions", "id"), ("plans", "name"), ("resources", "name")):
        _refuse_repeats(field, name, (code_key(getattr(one, name)) for one in getattr(terms, field)))
    _refuse_repeats("other_credits", "clause", (code_key(one.clause) for one in terms.other_credits))
    for theirs, ours in terms.priorities.items():
        if code_key(terms.priority_of(theirs) or "") != code_key(ours):
            raise InvalidInput(f"{theirs!r} is mapped twice, to different priorities", "priorities")
    for index, target in enumerate(terms.targets):
        if target.duration.needs_calendar and not target.calendar:
            raise InvalidInput(f"{target.within} needs a calendar; name one", f"targets.{index}.calendar")
        if target.duration.in_calendar_days and target.calendar:
            reason = f"{target.within} on a calendar is ambiguous; write business days, or hours"
            raise InvalidInput(reason, f"targets.{index}.within")
    if not fee_may_be_missing and (share := next(_shares_of_no_fee(terms), None)):
        reason = f"is needed, because {share} is a share of the fee; or give monthly_fee or invoiced_in"
        raise InvalidInput(reason, "annual_value")
    for index, credit in enumerate(terms.credits):
        _check_credit(terms, credit, f"credits.{index}")
    sums = (*terms.sums, *filter(None, (plan.monthly_fee for plan in terms.plans)))
    if len(units := {money.unit for money in sums} | set(filter(None, [terms.invoiced_in]))) > 1:
        raise InvalidInput(
            f"the terms mix {' and '.join(sorted(units))}; units are never converted", "credits"
        )


def _shares_of_no_fee(terms: Terms) -> Iterator[str]:
    held = terms.on_plan(terms.plan)
    if held.annual_value or held.monthly_fee or held.invoiced_in or (terms.plans and not terms.plan):
        return
    if held.resources and all(resource.monthly_fee for resource in held.resources):
        return
    yield from (
        f"credits.{n}" for n, one in enumerate(terms.credits) if one.needs_fee and one in held.credits
    )
    yield from ("a cap" for cap in held.caps if not cap.amount)


def _check_credit(terms: Terms, credit: Credit, place: str) -> None:
    if credit.metric == "uptime":
        if terms.uptime and credit.period not in (None, terms.uptime.period):
            raise InvalidInput("differs from the period of the uptime target", f"{place}.period")
        if credit.beyond_target and not (terms.uptime or any(plan.uptime_percent for plan in terms.plans)):
            raise InvalidInput("needs an uptime target", f"{place}.beyond_target")
    elif not any(
        target.metric == credit.metric
        and (not credit.priority or not target.priority or subject_of(target) == subject_of(credit))
        for target in terms.targets
    ):
        raise InvalidInput(f"no {credit.metric} target could ever earn this credit", place)


def _refuse_repeats(field: str, what: str, keys: Iterable[Hashable]) -> None:
    seen: dict[Hashable, int] = {}
    for index, key in enumerate(keys):
        if seen.setdefault(key, index) != index:
            raise InvalidInput(f"has the same {what} as {field}.{seen[key]}", f"{field}.{index}")
