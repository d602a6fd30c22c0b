"""The three checks of what a reply says against what its case backs."""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from domain.money import POINTS, Money
from domain.replies.clauses import Draft
from domain.replies.guarantees import guarantees
from domain.replies.problems import Problem, ProblemCode, problem
from domain.replies.promises import Promise, promises
from domain.replies.remedies import is_approved, promised_remedies
from domain.replies.standing import Standing


def check_backing(draft: Draft, standing: Standing) -> tuple[Problem | None, ...]:
    made = [promise for promise in promises(draft) if not _states_limit(promise, standing)]
    unapproved = list(_uncovered(made, (*standing.approved, *standing.issued)))
    remedies = [quote for name, quote in promised_remedies(draft) if not is_approved(name, standing.remedies)]
    unissued = _uncovered([promise for promise in made if promise.done], standing.issued)
    # "I have refunded you" names no figure and promises nothing more; it is only untrue.
    still_promised = [promise.quote for promise in unapproved if promise.amount or not promise.done]
    return (
        problem(
            ProblemCode.UNAPPROVED_AMOUNT,
            (*still_promised, *remedies),
            "The reply promises what no approved compensation covers "
            f"(approved: {_listed((*standing.approved, *standing.issued))})",
            "Get the compensation approved first, or call it a request that may be refused.",
        ),
        problem(
            ProblemCode.UNRECORDED_ACTION,
            (promise.quote for promise in unissued),
            f"The reply says that a refund or credit was made, and the case shows no such thing "
            f"(issued: {_listed(standing.issued)})",
            "Issue the compensation first, or do not say that it is done.",
        ),
        problem(
            ProblemCode.GUARANTEED_OUTCOME,
            _guarantees(draft, standing, unapproved, remedies),
            "The reply promises the result of an escalation that is still open",
            "Say who decides and that the request may be refused, or wait for the decision.",
        ),
    )


def _states_limit(promise: Promise, standing: Standing) -> bool:
    amount = promise.amount
    return bool(amount and promise.capped and not promise.done and any(map(amount.equals, standing.limits)))


def _uncovered(made: Sequence[Promise], grants: Sequence[Money]) -> Iterator[Promise]:
    totals = {total.unit: total.amount for total in Money.totals(grants)}
    parts: dict[str, set[Decimal]] = {unit: set() for unit in totals}
    spent = dict.fromkeys(totals, Decimal(0))
    named: set[str] = set()
    for promise in made:
        if (amount := promise.amount) is None:
            if not any(promise.points in (None, unit == POINTS) for unit in totals):
                yield promise
            continue
        unit = next((unit for unit in amount.units if amount.value <= totals.get(unit, 0)), None)
        if unit is None:
            yield promise
            continue
        # Naming the total, or naming a figure again, gives nothing more; other figures add up.
        if promise.further and unit in named:
            spent[unit] = (spent[unit] or totals[unit]) + amount.value
        elif amount.value != totals[unit] and amount.value not in parts[unit]:
            spent[unit] += amount.value
        parts[unit].add(amount.value)
        named.add(unit)
        if spent[unit] > totals[unit]:
            yield promise


def _guarantees(
    draft: Draft, standing: Standing, unapproved: Sequence[Promise], remedies: Sequence[str]
) -> Iterator[str]:
    if not (standing.escalation_open or standing.escalated):
        return
    waiting = {money.unit for money in standing.escalated}
    for promise in unapproved:
        if promise.amount is None or not waiting or waiting.intersection(promise.amount.units):
            yield promise.quote
    if not waiting:
        yield from remedies
    yield from guarantees(
        draft, anything_approved=bool(standing.approved or standing.issued or standing.remedies)
    )


def _listed(grants: Sequence[Money]) -> str:
    return " and ".join(map(str, Money.totals(grants))) or "nothing"
