"""An account's key findings and next actions, the most pressing first."""

from collections.abc import Iterator
from datetime import date, timedelta

from domain.health.dimensions import HealthFacts, counted
from domain.health.scoring import NEAR_DAYS, Risk
from domain.marks import Marked
from domain.money import plain, show_amount
from domain.signals import CueKind, SignalKind
from projections.findings.credit import incomplete
from projections.health.figures import AccountFigures

_RENEWAL_TALKS_DAYS = 120
_DAYS_TO_CALL = {Risk.CRITICAL: 1, Risk.HIGH: 3, Risk.MEDIUM: 7, Risk.LOW: 14}
_MAX_QUOTE = 240
_UNCONFIRMED = "It rests on a suggestion."
_SIGNALS = {
    SignalKind.CHURN_THREAT: "Threat to leave",
    SignalKind.LEGAL_THREAT: "Legal or regulator threat",
    SignalKind.SOCIAL_MEDIA: "Public post, or the threat of one",
    SignalKind.EXPANSION_INTENT: "Wish to buy more",
    SignalKind.SALES_PROMISE: "Promise by sales",
}


def key_findings(figures: AccountFigures) -> Iterator[str]:
    facts, days = figures.facts, figures.facts.days_to_renewal
    for kind, label in _SIGNALS.items():
        if found := figures.voice.latest(kind):
            doubt = "" if figures.voice.is_confirmed(kind) else " (suggested)"
            yield f"{label}{doubt}, in {found[0].source}: {_quoted(found[1])}"
    if days is not None:
        when = f"in {counted(days, 'day')}" if days >= 0 else f"{counted(-days, 'day')} ago"
        yield f"The renewal {'is' if days >= 0 else 'was'} due on {facts.renewal_date}, {when}."
    if facts.satisfaction:
        yield f"The CRM rates satisfaction {facts.satisfaction}."
    if loss := figures.voice.loss:
        amount = show_amount(loss.amount, loss.unit) if loss.unit else plain(loss.amount)
        yield f"The customer quotes a loss of {amount}{_as_read(figures, loss)}"
    if figures.quoted_budget:
        yield f"The expansion budget is {facts.budget}{_as_read(figures, figures.quoted_budget)}"
    if facts.breaches:
        yield f"{counted(facts.breaches, 'recent SLA breach', 'recent SLA breaches')}."
    if figures.open_points:
        yield incomplete(figures.open_points)
    if facts.open_cases:
        yield f"{counted(facts.open_cases, 'open case')}."
    if facts.expenses and facts.unit:
        yield f"Expenses and credits come to {show_amount(facts.expenses, facts.unit)}."
    if figures.issued:
        yield f"Compensation issued, and counted as an expense: {', '.join(map(str, figures.issued))}."
    if others := [show_amount(net, unit) for unit, net in figures.net.items() if unit != facts.unit]:
        yield f"Not converted or scored: {', '.join(others)} net."
    if gaps := missing_facts(figures):
        yield f"Missing: {', '.join(gaps)}."


def next_actions(figures: AccountFigures, risk: Risk) -> list[str]:
    soon = figures.facts.today + timedelta(days=_DAYS_TO_CALL[risk])
    actions = [*_repairs(figures, soon), *_prospects(figures, soon)]
    if gaps := missing_facts(figures):
        actions.append(f"Supply what is missing: {', '.join(gaps)}.")
    return actions or [f"Hold a routine review by {figures.facts.today + timedelta(days=NEAR_DAYS)}."]


def missing_facts(figures: AccountFigures) -> list[str]:
    facts = figures.facts
    known = {
        "annual value": facts.annual_value,
        "revenue": facts.revenue or facts.other_revenue,
        "renewal date": facts.renewal_date,
        "satisfaction": facts.satisfaction or facts.nps is not None,
        "manager": figures.manager,
    }
    return [name for name, fact in known.items() if not fact]


def _repairs(figures: AccountFigures, soon: date) -> Iterator[str]:
    facts = figures.facts
    if facts.churn_threat:
        call = f"Have an executive call the customer by {soon}, and agree a written recovery plan."
        yield _because(facts, SignalKind.CHURN_THREAT, call)
    elif facts.satisfaction == "low" or facts.complaints:
        review = f"Hold a service review with the customer by {soon}."
        yield review if facts.satisfaction == "low" else _because(facts, CueKind.COMPLAINT, review)
    if facts.legal_threat:
        yield _because(facts, SignalKind.LEGAL_THREAT, "Brief legal before anyone replies.")
    if facts.public_post:
        yield _because(
            facts, SignalKind.SOCIAL_MEDIA, "Find the post, and invite its author to talk in private."
        )
    for demand in list({demand.quote: demand for demand in figures.voice.demands}.values())[:3]:
        doubt = " (suggested)" if figures.voice.is_suggested(demand) else ""
        yield f"Make sure that this has an answer{doubt}: {_quoted(demand.quote)}"
    if facts.open_cases:
        more = facts.open_cases - len(figures.open_case_keys)
        yield f"Resolve {', '.join(figures.open_case_keys)}{f' and {more:,} more' if more else ''}."
    if facts.breaches:
        yield "Check each breached case's SLA analysis for a credit that is owed and not yet offered."
    if figures.unissued:
        yield f"Decide or issue {counted(figures.unissued, 'pending compensation')}."


def _prospects(figures: AccountFigures, soon: date) -> Iterator[str]:
    facts, days = figures.facts, figures.facts.days_to_renewal
    if facts.renewal_date and days is not None:
        if days < 0:
            yield "Confirm that the contract was renewed, and record the new date."
        elif days <= _RENEWAL_TALKS_DAYS:
            by = min(facts.renewal_date, max(soon, facts.renewal_date - timedelta(days=60)))
            yield f"Send the renewal proposal by {by}."
    if facts.wants_to_expand and facts.churn_threat:
        hold = "Hold the expansion offer until the customer has agreed to stay."
        yield _because(facts, SignalKind.CHURN_THREAT, hold)
    elif facts.wants_to_expand:
        aim = f"for the budget of {facts.budget}" if facts.budget else "and ask for its budget"
        yield _because(facts, SignalKind.EXPANSION_INTENT, f"Scope the expansion by {soon}, {aim}.")


def _because(facts: HealthFacts, kind: SignalKind | CueKind, action: str) -> str:
    return f"{action} {_UNCONFIRMED}" if kind in facts.suggested else action


def _as_read(figures: AccountFigures, marked: Marked) -> str:
    return f" (suggested): {_quoted(marked.quote)}" if figures.voice.is_suggested(marked) else "."


def _quoted(quote: str) -> str:
    words = " ".join(quote.split())
    return f'"{words if len(words) <= _MAX_QUOTE else words[: _MAX_QUOTE - 1] + "…"}"'
