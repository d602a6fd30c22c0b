"""Runs every reader over a document, and keeps the terms on which the document agrees with itself."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from adapters.contracts import fees, limits, particulars
from adapters.contracts.claims import read_claim_windows
from adapters.contracts.credits import read_credits
from adapters.contracts.document import Document
from adapters.contracts.exclusions import read_exclusions
from adapters.contracts.figures import Found, Statement, fees_named, statements
from adapters.contracts.hours import read_business_hours, read_zones
from adapters.contracts.plans import all_plans, kept_to_plans, usual_names
from adapters.contracts.proposal import (
    Cited,
    Fee,
    Note,
    Plan,
    ProposedCap,
    ProposedCredit,
    ProposedTerms,
    Uptime,
)
from adapters.contracts.quantities import currency_signs
from adapters.contracts.scales import ScaleReader
from adapters.contracts.targets import odd_definitions, read_synonyms, read_targets, settle_targets
from adapters.contracts.unread import read_unread
from adapters.contracts.uptime import read_shortest_outages, read_uptimes

C = TypeVar("C", bound=Cited)

_PLACE = {"page", "quote", "clause"}


class _Kept:
    def __init__(self) -> None:
        self.found: list[Found[Any]] = []
        self.notes: list[Note] = []

    def one(self, name: str, candidates: Iterable[C | Found[C]], *fields: str) -> C | None:
        """The first statement of a term, unless a later one says otherwise."""
        found = [each if isinstance(each, Found) else Found(each, []) for each in candidates]
        values = [each.term.model_dump(include=set(fields) or None, exclude=_PLACE) for each in found]
        for each, value in zip(found, values, strict=True):
            if value != values[0]:
                message = f"No {name} is proposed: the contract gives more than one."
                self.notes.append(Note(message=message, **each.term.model_dump(include=_PLACE)))
                return None
        self.found += found
        return found[0].term if found else None

    def each(self, name: str, candidates: Iterable[Found[C]], *keys: str) -> list[C]:
        """One term for each value of the keys."""
        groups: dict[tuple[Any, ...], list[Found[C]]] = {}
        for each in candidates:
            groups.setdefault(tuple(getattr(each.term, key) for key in keys), []).append(each)
        return [term for group in groups.values() if (term := self.one(name, group))]


def gather(document: Document) -> ProposedTerms:
    kept, signs = _Kept(), currency_signs("\n".join(document.pages))
    said = list(statements(document, signs))
    annual, monthly = (kept.one("fee", fees.read_fees(said, period)) for period in ("year", "month"))
    if annual and monthly:
        agree = annual.value.amount == monthly.value.amount * 12
        annual, monthly, kept.found = (annual, None, kept.found) if agree else (None, None, [])
    usual = _usual_fee(said) or ("month" if monthly else None)
    uptime, by_plan = _uptimes(kept, list(read_uptimes(said)))
    readings = read_targets(document)
    # A plan's own target still decides whether anything is due.
    target = max((each.percent for each in (uptime, *by_plan.values()) if each), default=None)
    scales = ScaleReader(document, signs, target, usual, not any(each.binding for each in readings)).read(
        said
    )
    credits = kept.each(
        "credit", [*scales, *read_credits(said, readings, signs, usual)], "metric", "priority", "plan"
    )
    credits = kept_to_plans(credits, document.sentences)
    name = usual_names([*by_plan, *(each.plan for each in readings), *(each.plan for each in credits)])
    by_plan = {name[plan]: promise for plan, promise in by_plan.items()}
    readings = [replace(each, plan=name.get(each.plan)) for each in readings]
    credits = [each.model_copy(update={"plan": name.get(each.plan)}) for each in credits]
    credited = {credit.metric for credit in credits}
    if uptime:
        uptime = uptime.model_copy(update={"binding": uptime.binding or "uptime" in credited})
        credits = [
            one.model_copy(update={"period": one.period or uptime.period}) if one.tiers else one
            for one in credits
        ]
    targets, targeted, notes = settle_targets(readings, credited)
    plans = all_plans(targeted, by_plan, credits)
    caps = kept.each("cap", _placed(limits.read_caps(said, usual), credits, plans), "period", "metric")
    starts, ends = map(kept.one, ("first day", "last day"), particulars.read_term(document))
    if starts and ends and ends.value < starts.value:
        notes.append(Note(message="The term ends before it starts.", page=ends.page, quote=ends.quote))
        starts = ends = None
    renewal = kept.one("renewal", fees.read_renewals(said))
    is_a_year = starts and ends and (ends.value - starts.value).days in (364, 365)
    uplifts = fees.read_uplifts(said, renews_yearly=bool(is_a_year and renewal and renewal.value == 12))
    terms = ProposedTerms(
        reference=kept.one("reference", particulars.read_references(document)),
        account=next(particulars.read_accounts(document), None),
        starts=starts,
        ends=ends,
        annual_value=annual,
        monthly_fee=monthly,
        invoiced_in=None if annual or monthly else kept.one("currency", fees.read_invoicing(said)),
        renews_every_months=renewal,
        uplift_percent=kept.one("uplift", uplifts),
        timezone=kept.one("time zone", read_zones(document)),
        business_hours=kept.one("business hours", read_business_hours(document), "hours"),
        priorities=tuple(read_synonyms(document, readings)),
        targets=tuple(targets),
        plans=plans,
        uptime=uptime,
        shortest_outage=kept.one("shortest outage", read_shortest_outages(said)),
        credits=tuple(credits),
        cap=caps[0] if caps else None,
        other_caps=tuple(caps[1:]),
        minimum_credit=kept.one("minimum credit", limits.read_minimums(said)),
        claim_window=kept.one("claim window", read_claim_windows(said)),
        exclusions=tuple(read_exclusions(document)),
        notes=tuple(dict.fromkeys([*notes, *odd_definitions(document), *kept.notes])),
    )
    return terms.model_copy(update={"unread": tuple(read_unread(document, said, terms, kept.found))})


def _usual_fee(said: list[Statement]) -> Fee | None:
    """What a credit is a share of, where its own words do not say. A yearly cap says nothing of that."""
    texts = [each.passage.text for each in said if each.on_credits]
    named = fees_named(" . ".join(text[: limits.before_the_cap(text)] for text in texts))
    named = named or fees_named(" . ".join(texts)) & {"month"}
    return "other" if len(named) > 1 else next(iter(named), None)


def _uptimes(
    kept: _Kept, promises: list[tuple[str | None, Uptime]]
) -> tuple[Uptime | None, dict[str, Uptime]]:
    """The general promise, and those of plans if they differ. A monthly one is taken before a yearly."""
    if any(each.period == "month" for _, each in promises):
        promises = [(plan, each) for plan, each in promises if each.period in (None, "month")]
    found: dict[str | None, Uptime] = {}
    for plan in dict.fromkeys(plan for plan, _ in promises):
        own = [each for name, each in promises if name == plan]
        if first := kept.one("uptime", own, "percent"):
            period = next((each.period for each in own if each.period), None)
            found[plan] = first.model_copy(
                update={"period": period, "binding": any(one.binding for one in own)}
            )
    if len(found) > 1 and len({each.percent for each in found.values()}) == 1:
        return found.get(None) or next(iter(found.values())), {}
    return found.get(None), {plan: each for plan, each in found.items() if plan}


def _placed(
    caps: Iterable[Found[ProposedCap]], credits: list[ProposedCredit], plans: Iterable[Plan]
) -> Iterator[Found[ProposedCap]]:
    """With one kind of credit, a cap on it is a cap on all. One in a plan's section is left unread."""
    names, credited = {plan.name for plan in plans}, {credit.metric for credit in credits}
    for found in caps:
        cap, metric = found.term, found.term.metric
        if metric == limits.OWN:
            own = {credit.metric for credit in credits if cap.quote in credit.quote}
            metric = own.pop() if len(own) == 1 else metric
        if metric != limits.OWN and not names & {*found.parts[0][0].headings}:
            yield Found(
                cap.model_copy(update={"metric": None if credited <= {metric} else metric}), found.parts
            )
