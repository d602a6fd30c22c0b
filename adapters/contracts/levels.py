"""Gives targets, uptime, credits and caps to the plans, products or services that they are for."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace

from adapters.contracts import limits
from adapters.contracts.credits import read_credits
from adapters.contracts.document import Document
from adapters.contracts.fields import Claim, Field, Fields, telling_names
from adapters.contracts.figures import Found, Statement
from adapters.contracts.gate import is_one_case, qualifiers
from adapters.contracts.kept import C, Kept
from adapters.contracts.proposal import Fee, Plan, ProposedCap, ProposedCredit, ProposedTerms, Uptime
from adapters.contracts.readings import Reading
from adapters.contracts.scales import ScaleReader
from adapters.contracts.scope import UNCLEAR, in_full, usual_names
from adapters.contracts.targets import read_synonyms, read_targets, settle_targets
from adapters.contracts.uptime import Promise, read_uptimes, usual_promises
from adapters.contracts.vocabulary import CREDIT, words
from application.readers.ports import UnreadableFile

MAX_SCOPES = 200

Scales = list[tuple[Field, Found[ProposedCredit] | None]]
Uptimes = dict[str | None, Uptime]

_NONE = words(r"(?:^|: )(?:no|none|n/a|not \w+|[-–—❌✗✘])\.?$")
_THE_TIMES = words(r"^(?:the\w* |all )?(?:above |support |target )?(?:respon|resol|targets|times)\D*$")
_THE_PROMISE = words(r"\bSLA\b|service level|uptime|commitment|guarantee")


class _Scopes:
    def __init__(self, title: str, seen: list[Promise], readings: list[Reading], scales: Scales) -> None:
        # What could not be read still shows that its neighbours are not for everyone.
        times = [each for each in readings if each.source.header or (each.within and _is_marked(each.field))]
        claims: list[Claim] = [
            *((each.field, "uptime", each.percent) for each in seen if each.uptime or each.field.labels),
            *((each.field, (each.metric, each.priority), each.within) for each in times),
            *((field, "scale", each and each.term.tiers) for field, each in scales),
        ]
        self._title, self._telling, self._rivalled = title, telling_names(claims), set[Field]()
        if len(self._telling) > MAX_SCOPES:
            raise UnreadableFile(f"the contract seems to name over {MAX_SCOPES} plans; write its terms file")
        promises = usual_promises(seen)
        if len({each.percent for each in promises}) > 1:
            # Among several promises, one under a name of its own is not for all.
            loose = [each.field for each in promises if each.field.scopes(self._telling) == [None]]
            names = (label.name for field in loose for label in field.labels)
            self._telling |= {each for each in names if "%" in each or not each.split()[5:]}
        named = ((name, one.percent) for one in promises for name in one.field.scopes(self._telling))
        self._promised = {name: percent for name, percent in named if name and "%" not in name}
        self._listed = {n for one in promises if one.field.passage.header for n in one.field.plans}
        self.compare(claims)

    def compare(self, claims: Sequence[Claim]) -> None:
        """A value is not for everyone, if its section has another for some case that has no name."""
        rivals: dict[Hashable, set[Hashable]] = defaultdict(set)
        for field, key, value in claims:
            if not field.plans and self._is_one_case(field):
                rivals[key, field.passage.headings].add(value)
        self._rivalled |= {one for one, key, value in claims if rivals[key, one.passage.headings] - {value}}

    def of(self, field: Field) -> list[str | None]:
        """None stands for everyone. There are none where it is unclear whom the field is for."""
        names = [name and in_full(name, self._listed) for name in field.scopes(self._telling)]
        if UNCLEAR in field.plans or "another party" in qualifiers([_prose(field)]):
            return []
        # Where a plan is named, the words around it describe the plan.
        if not field.plans and (self._is_one_case(field) or (names == [None] and field in self._rivalled)):
            return []
        plans = [each for name in names for each in (usual_names(name, self._promised) if name else [None])]
        return [] if any(each and not re.search(r"[^\W\d]", each) for each in plans) else plans

    def _is_one_case(self, field: Field) -> bool:
        known = [self._title, *filter(None, field.scopes(self._telling))]
        texts = [*field.passage.headings[-1:], field.passage.lead_in, _prose(field)]
        texts += [each.text for each in field.labels[:1] if field.passage.header]
        return any(is_one_case(text, known) for text in texts)

    def by_plan(self, reading: Reading) -> list[tuple[str | None, Reading]]:
        """A column's own name must turn out to be a plan's or a product's."""
        column, plans = reading.field.labels[0] if reading.source.header else None, self.of(reading.field)
        is_odd = column and column.name and not (column.subjects or column.name in self._telling)
        reading = replace(reading, duration=None) if is_odd or not plans else reading
        return [(plan, reading) for plan in plans or [None]]


def read_levels(
    document: Document, fields: Fields, said: list[Statement], kept: Kept, usual: Fee | None
) -> ProposedTerms:
    seen, readings = list(read_uptimes(fields, said)), read_targets(document, fields)
    if answered := _limited(fields, said, _THE_TIMES):
        readings = [replace(r, field=replace(r.field, plans=r.field.plans or answered)) for r in readings]
    promised = frozenset(each.percent for each in usual_promises(seen))
    only_uptime = not any(each.binding and each.duration for each in readings)
    scales = list(ScaleReader(document, fields, promised, usual, only_uptime).read(said))
    scopes = _Scopes(
        "".join(each.text for each in document.lines[:1] if each.is_heading), seen, readings, scales
    )
    timed = [pair for one in readings for pair in scopes.by_plan(one)]
    served = [plan for plan in dict.fromkeys(plan for plan, _ in timed) if plan]
    uptimes = _uptimes(kept, seen, scopes, served, _limited(fields, said, _THE_PROMISE))

    earners, paid = _limited(fields, said, CREDIT), _paid(fields, scopes, uptimes, served)
    formulas = [
        (fields.whole(one.parts[0][0]), one) for one in read_credits(said, readings, document.signs, usual)
    ]
    bounds = list(limits.read_caps(fields, said, document.signs, usual))
    scopes.compare([(field, one.term.metric, field.text) for field, one in formulas])
    scopes.compare([(field, one.term.period, field.text) for field, one in bounds])
    found = []
    for field, each in (*scales, *formulas):
        general = earners or (paid if each and each.term.metric == "uptime" else [None])
        plans = scopes.of(field)
        found += [_on(plan, each) for plan in (general if plans == [None] else plans)] if each else []
    credits = kept.each("credit", found, "metric", "priority", "plan")
    for place, one in enumerate(credits):
        periods = (uptimes[plan].period for plan in (one.plan, None) if plan in uptimes)
        if one.tiers and not one.period:
            credits[place] = one.model_copy(update={"period": next(filter(None, periods), None)})
    uptimes = uptimes if seen else _implied(credits, said)
    # Outside a table, a name that only a cap has is no plan's.
    known = {None, *uptimes, *served, *(one.plan for one in credits)}
    planned = [(plan, field, one) for field, one in bounds for plan in scopes.of(field)]
    limited = [_on(plan, one) for plan, field, one in planned if plan in known or field.passage.header]
    caps = kept.each("cap", _on_credits(limited, credits), "period", "metric", "plan", "days")
    credited = {credit.metric for credit in credits}
    # A scale that could not be read binds the promise no less.
    if "uptime" in credited or any(each is None for _, each in scales):
        uptimes = {plan: one.model_copy(update={"binding": True}) for plan, one in uptimes.items()}
    targets = settle_targets(timed, credited, kept)
    names = dict.fromkeys([*targets, *uptimes, *(one.plan for one in credits), *(one.plan for one in caps)])
    return ProposedTerms(
        priorities=tuple(read_synonyms(document, readings)),
        targets=targets.get(None, ()),
        plans=tuple(Plan(name=n, targets=targets.get(n, ()), uptime=uptimes.get(n)) for n in names if n),
        uptime=uptimes.get(None),
        credits=tuple(credits),
        cap=caps[0] if caps else None,
        other_caps=tuple(caps[1:]),
    )


def _is_marked(field: Field) -> bool:
    """Whether its labels are surely labels. A short line above a time may describe a priority instead."""
    return bool(field.plans) or field.passage.outline == field.passage.marked


def _prose(field: Field) -> str:
    return "" if field.passage.cells else field.passage.text


def _on(plan: str | None, found: Found[C]) -> Found[C]:
    return replace(found, term=found.term.model_copy(update={"plan": plan}))


def _limited(fields: Fields, said: list[Statement], subject: re.Pattern[str]) -> tuple[str, ...]:
    """The plans that sentences of their own keep a subject to, if they agree."""
    named = {plans for each in said if (plans := fields.kept_to(each.passage, subject))}
    return () if len(named) != 1 or UNCLEAR in min(named) else min(named)


def _is_promised(promise: Promise) -> bool:
    text = promise.field.text
    is_stated = text.endswith(".") and text.count("%") == 1 and len(text) < 100 and not qualifiers([text])
    return promise.is_firm or is_stated


def _with_plans(
    seen: list[Promise], scopes: _Scopes, served: list[str]
) -> Iterator[tuple[Promise, list[str | None]]]:
    """A promise has none where the other promises leave it unclear whom it is for."""
    scoped = [(each, scopes.of(each.field)) for each in seen]
    read = [(each, plan) for each, plans in scoped if each.uptime for plan in plans if plan]
    listed = {plan for each, plan in read if each.field.passage.header or each.field.plans}
    services = {plan: each.percent for each, plan in read if not each.field.plans}
    unread = (each for each, plans in scoped if _is_promised(each) and not (each.uptime and plans))
    loose = {each.percent for each in unread if not any(each.field.plans)}
    for each, plans in scoped:
        # If it is not known whom one figure is for, neither is it known that another is for everyone.
        is_rivalled = loose - {each.percent} or (len(services) > 1 and each.percent not in services.values())
        # Where the plans are listed, a heading with no targets under it adds none.
        is_prose = not (each.field.passage.header or each.field.plans)
        is_stray = len(listed) > 1 and is_prose and not {*plans} <= {*listed, *served}
        # A heading only sums up the promise under it, which may be for some customers.
        is_rivalled = is_rivalled or (each.field.passage.level > 0 and each.percent in loose)
        yield each, [] if is_stray or (plans == [None] and is_rivalled) else plans


def _uptimes(
    kept: Kept, seen: list[Promise], scopes: _Scopes, served: list[str], covered: Sequence[str]
) -> Uptimes:
    """A promise that names no plan is for those `covered`, if any are. One that gives no term is in doubt."""
    by_plan: dict[str | None, list[Promise]] = {}
    covered = covered if {*served} - {*covered} else ()
    for each, plans in _with_plans(seen, scopes, served):
        kept.doubts += [] if plans else [each.field.passage]
        for plan in covered if covered and plans == [None] else plans:
            by_plan.setdefault(plan, []).append(each)
    found: Uptimes = {}
    for plan, group in zip(by_plan, map(usual_promises, by_plan.values()), strict=True):
        own = [each.uptime for each in [one for one in group if one.is_firm] or group if each.uptime]
        # A guarantee comes before a higher aim.
        least = min((each.percent for each in own if each.binding), default=100)
        own = [each for each in own if each.binding or each.percent <= least]
        if first := kept.one("uptime", own, "percent"):
            period = next((one.period for one in own if one.period), None)
            found[plan] = first.model_copy(update={"period": period, "binding": any(o.binding for o in own)})
    for plan, group in by_plan.items():
        held = {one.percent for name, one in found.items() if plan is None or name in (plan, None)}
        kept.doubts += [each.field.passage for each in group if each.percent not in held]
    is_repeated = len(found) > 1 and len({one.percent for one in found.values()}) == 1
    if is_repeated and (bare := found.pop(None, None)):
        # The contract says once whom the promise is for, and then repeats it without saying so.
        return {n: one.model_copy(update={"period": one.period or bare.period}) for n, one in found.items()}
    return found


def _implied(credits: list[ProposedCredit], said: list[Statement]) -> Uptimes:
    """With no promise in words, it is where the scale begins, unless the contract has a higher figure."""
    shares = (one.number for each in said for one in each.figures if one.kind == "percent")
    highest = max((each for each in shares if each < 100), default=None)
    for one in credits:
        if highest and not (one.plan or one.tiers_by) and any(tier.below == highest for tier in one.tiers):
            return {
                None: Uptime(
                    percent=highest, period=one.period, page=one.page, quote=one.quote, clause=one.clause
                )
            }
    return {}


def _paid(fields: Fields, scopes: _Scopes, uptimes: Uptimes, served: list[str]) -> list[str | None]:
    """Who earns a credit for downtime: all, unless a plan has no uptime, or "None" against its credits."""
    lines = (each for each in fields.all if any("credit" in label.subjects for label in each.labels))
    unpaid = {plan for each in lines if _NONE.search(each.text) for plan in scopes.of(each)}
    unpaid |= {*served} - {*uptimes} if uptimes and None not in uptimes else set()
    plans = [plan for plan in dict.fromkeys([*uptimes, *served]) if plan]
    return [plan for plan in plans if plan not in unpaid] if unpaid & {*plans} else [None]


def _on_credits(caps: list[Found[ProposedCap]], credits: list[ProposedCredit]) -> list[Found[ProposedCap]]:
    """With one kind of credit, a cap on it is a cap on all. One in the last plan's section may be for all."""
    credited, capped, kept = {credit.metric for credit in credits}, {each.term.plan for each in caps}, []
    is_even = None in capped or {credit.plan for credit in credits} - {None} <= capped
    for found in caps:
        cap, metric = found.term, found.term.metric
        if metric == limits.OWN:
            own = {credit.metric for credit in credits if cap.quote in credit.quote}
            metric = own.pop() if len(own) == 1 else metric
        if metric != limits.OWN and (is_even or not cap.plan):
            cap = cap.model_copy(update={"metric": None if credited <= {metric} else metric})
            kept.append(replace(found, term=cap))
    return kept
