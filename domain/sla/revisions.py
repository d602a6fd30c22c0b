"""How one version of the terms stands to another."""

from collections.abc import Iterable, Iterator
from typing import Any

from domain.model import Model
from domain.names import code_key
from domain.sla.clauses import Quotation, Topic
from domain.sla.terms import Target, Terms

_WORDING = {"clause", "quote"}
_COMPARED_APART = {"targets", "unread", "reference", "priorities", "calendars"}


def revises(new: Terms, known: Terms) -> bool:
    """Whether `new` states anything that `known` does not. A document may say less than confirmed terms."""
    stated = new.model_dump(exclude_defaults=True, exclude=_COMPARED_APART)
    if not _is_within(stated, known.model_dump()):
        return True
    held = {_promise(known, target, known) for target in known.targets}
    return any(_promise(new, target, known) not in held for target in new.targets)


def less_asides(new: Terms, known: Terms) -> Terms:
    """Without what changes no amount on the days of `known`: exclusions that only a person can raise, and a
    renewal of which `known` says nothing."""
    renewal = () if known.renews_every_months else ("renews_every_months", "uplift_percent")
    exclusions = tuple(one for one in new.exclusions if one.authorized_channels)
    return new.model_copy(update={**dict.fromkeys(renewal), "exclusions": exclusions})


def carried(
    quotations: Iterable[Quotation], old: Terms, new: Terms, *, corrected: bool
) -> Iterator[Quotation]:
    """Each follows its term to its new place. A corrected term keeps its words; an amended one has others."""
    for quotation in quotations:
        field, _, index = quotation.term.partition(".")
        before, after = getattr(old, field, None), getattr(new, field, None)
        if not (index.isdigit() and isinstance(before, tuple) and isinstance(after, tuple)):
            if after and (corrected or before == after):
                yield quotation
            continue
        for term in before[int(index) :][:1]:
            places = [n for n, one in enumerate(after) if one == term]
            places += (n for n, one in enumerate(after) if corrected and name_of(one) == name_of(term))
            yield from (quotation.model_copy(update={"term": f"{field}.{n}"}) for n in places[:1])


def topics_of(terms: Terms) -> set[Topic]:
    """What the terms say anything about."""
    fees = (one.monthly_fee for one in terms.resources), (one.monthly_fee for one in terms.plans)
    stated: dict[Topic, object] = {
        "credit": terms.remedies,
        "cap": terms.all_caps or terms.minimum_credit,
        "fee": terms.annual_value or terms.monthly_fee or terms.invoiced_in or any(map(any, fees)),
        "renewal": terms.ends,
        "exclusion": terms.exclusions or terms.uptime,
    }
    return {topic for topic, term in stated.items() if term}


def name_of(term: Model) -> tuple[object, ...]:
    names = ("id", "name", "metric", "priority", "plan")
    named = tuple(getattr(term, name, None) for name in names)
    return named if any(named) else (getattr(term, "period", None),)


def _promise(terms: Terms, target: Target, known: Terms) -> tuple[object, ...]:
    priority = target.priority and (known.priority_of(target.priority) or target.priority)
    calendar = terms.calendar_of(target)
    hours = calendar and calendar.schedule(terms.zone).week
    time = target.duration.length, target.duration.business_days
    return target.metric, code_key(priority or ""), time, hours, target.binding, target.share_percent


def _is_within(stated: Any, known: Any) -> bool:
    if isinstance(stated, dict) and isinstance(known, dict):
        return all(_is_within(value, known.get(key)) for key, value in stated.items() if key not in _WORDING)
    if isinstance(stated, tuple) and isinstance(known, tuple):
        return all(any(_is_within(item, other) for other in known) for item in stated)
    return bool(stated == known)
