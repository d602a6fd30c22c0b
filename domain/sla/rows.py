"""Priced breaches as rows: one for each breached target, rounded once, with its arithmetic."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from fractions import Fraction

from domain.sla.claims import claim_by, is_late
from domain.sla.misses import Miss, rounded, shown
from domain.sla.results import Breach, Row, Total

_NAMED = 10


def tabulate(misses: Sequence[Miss], claimed_at: date | None) -> tuple[list[Row], list[Breach]]:
    groups: dict[tuple[object, ...], list[Miss]] = defaultdict(list)
    for miss in sorted(misses, key=lambda miss: (miss.occurred_at, miss.key)):
        groups[miss.row].append(miss)
    rows, breaches = [], []
    for group in sorted(groups.values(), key=lambda group: (group[0].breach_type, group[0].clause)):
        first, exact, total = group[0], Fraction(0), Decimal(0)
        for miss in group:
            # Rounding the running sum makes the shares add up to the row.
            exact += miss.amount
            share = rounded(exact, miss.unit) - total
            total += share
            breaches.append(_breach(miss, share, claimed_at))
        rows.append(
            Row(
                sla_clause=first.clause,
                breach_type=first.breach_type,
                breach_count=len(group),
                compensation_amount=total,
                exemption_applies=first.exemption,
                note="; ".join(dict.fromkeys((*arithmetic(group), *_caveats(group, claimed_at)))),
                unit=first.unit,
                confirmed=first.contract.confirmed,
                breach_keys=tuple(miss.key for miss in group),
            )
        )
    return rows, breaches


def totals(rows: Sequence[Row]) -> list[Total]:
    found = []
    for unit in sorted({row.unit for row in rows if row.unit}):
        own = [row for row in rows if row.unit == unit]
        unsettled = [row for row in own if row.exemption_applies == "pending_legal" or not row.confirmed]
        amount, provisional = (
            sum((r.compensation_amount for r in some), Decimal(0)) for some in (own, unsettled)
        )
        found.append(Total(unit=unit, amount=amount, provisional=provisional))
    return found


def _breach(miss: Miss, share: Decimal, claimed_at: date | None) -> Breach:
    return Breach(
        key=miss.key,
        ticket_id=miss.subject,
        metric=miss.metric,
        clause=miss.clause,
        breach_type=miss.breach_type,
        contract_id=miss.contract.id,
        contract_position=miss.contract.position,
        occurred_on=miss.occurred_on,
        amount=share,
        unit=miss.unit,
        exemption_applies=miss.exemption,
        confirmed=miss.contract.confirmed,
        late_claim=is_late(miss, claimed_at),
        claim_by=claim_by(miss),
    )


def arithmetic(group: Sequence[Miss]) -> Iterator[str]:
    unit = group[0].unit
    alike: dict[str, list[Miss]] = defaultdict(list)
    for miss in group:
        alike[miss.arithmetic].append(miss)
    for text, misses in alike.items():
        first, earned = misses[0], sum((miss.earned for miss in misses), Fraction(0))
        terms = first.contract.terms
        if first.credit is None and not first.entered:
            if any(other.metric == first.metric for other in terms.other_credits):
                text = "its credit is entered for the period"
            elif terms.unread or (terms.plans and not terms.plan):
                text = "the terms are incomplete, so its credit is not known"
            else:
                text = "the contract attaches no credit to this target"
        elif first.exemption == "yes":
            text = f"no credit is owed, so {shown(earned, unit)}"
        elif first.shared is not None:
            text += f", of which {shown(earned, unit)} falls to this row" if earned != first.shared else ""
        elif earned:
            text = f"{len(misses)} × {text} = {shown(earned, unit)}"
        clause = f"clause {first.credit.clause}; " if first.credit and first.credit.clause else ""
        more = f" and {len(misses) - _NAMED} more" if len(misses) > _NAMED else ""
        yield f"{text} ({clause}{', '.join(miss.subject for miss in misses[:_NAMED])}{more})"
    yield from (miss.minimum for miss in group if miss.minimum and miss.top_up)
    if caps := dict.fromkeys(miss.cap for miss in group if miss.cap):
        left = sum((miss.amount for miss in group), Fraction(0))
        yield f"lowered to {shown(left, unit)} by {' and '.join(caps)}"
    yield from (miss.minimum for miss in group if miss.minimum and not miss.top_up)


def _caveats(group: Sequence[Miss], claimed_at: date | None) -> Iterator[str]:
    for miss in group:
        for exclusion in miss.exclusions:
            name = f"exclusion {exclusion.id}" + (f" ({exclusion.clause})" if exclusion.clause else "")
            if exclusion.state != "pending_legal":
                verdict = "applies" if exclusion.state == "yes" else "does not apply"
                yield f"legal ruled that {name} {verdict}" + (" (relayed)" if exclusion.relayed else "")
            elif miss.exemption == "pending_legal":
                yield f"provisional until legal rules on {name}"
        if not miss.contract.confirmed:
            yield "provisional, because the terms are unconfirmed"
        elif miss.contract.relayed:
            yield "the terms were relayed by an operator"
        if miss.exemption != "yes" and is_late(miss, claimed_at):
            yield "claimed outside the contract's window"
