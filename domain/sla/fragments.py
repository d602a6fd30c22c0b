"""One term that somebody read in a contract, written as terms that hold nothing else."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from domain.money import Money
from domain.quotations import Figure, Measure
from domain.refusals import InvalidInput
from domain.sla.durations import parts_of
from domain.sla.revisions import name_of
from domain.sla.terms import Terms

FIELDS = (
    "annual_value",
    "monthly_fee",
    "targets",
    "uptime",
    "credits",
    "caps",
    "minimum_credit",
    "exclusions",
)

_FEES = ("annual_value", "monthly_fee")
_WORDING = {"quote", "authorized_channels"}
_NO_FIGURE = {"clause", "id", "priority", "plan"}


def field_of(fragment: Terms) -> str:
    stated = [*fragment.model_dump(exclude_defaults=True)]
    if len(stated) != 1 or stated[0] not in FIELDS:
        raise InvalidInput(f"must hold exactly one of: {', '.join(FIELDS)}", "term")
    if isinstance(value := getattr(fragment, stated[0]), tuple) and len(value) > 1:
        raise InvalidInput("must hold one term, as each has its own quotation", f"term.{stated[0]}")
    return stated[0]


def figures_of(fragment: Terms) -> Iterator[Figure]:
    return _figures(fragment.model_dump(exclude_defaults=True))


def with_term(terms: Terms, fragment: Terms) -> tuple[Terms, str]:
    """It takes the place of a term of the same name. Also gives its place, such as `credits.1`."""
    field = place = field_of(fragment)
    value, held = getattr(fragment, field), getattr(terms, field)
    if isinstance(value, tuple):
        at = next((n for n, one in enumerate(held) if name_of(one) == name_of(value[0])), len(held))
        value, place = (*held[:at], *value, *held[at + 1 :]), f"{field}.{at}"
    other_fee = dict.fromkeys(_FEES) if field in _FEES else {}
    return terms.model_copy(update=other_fee | {field: value}), place


def _figures(value: Any, field: str = "") -> Iterator[Figure]:
    if isinstance(value, dict) and value.keys() == Money.model_fields.keys():
        yield Money(**value)
    elif isinstance(value, dict):
        yield from (
            one for name, part in value.items() if name not in _NO_FIGURE for one in _figures(part, name)
        )
    elif isinstance(value, tuple | list):
        yield from (one for part in value for one in _figures(part, field))
    elif field in _WORDING:
        yield value
    elif isinstance(value, Decimal) and "percent" in field:
        yield Measure(value, "percent")
    elif isinstance(value, str) and (parts := [*parts_of(value)]):
        yield from (Measure(*part) for part in parts)
    elif not isinstance(value, bool):
        yield from map(
            Decimal, re.findall(r"\d+(?:\.\d+)?", f"{value:f}" if isinstance(value, Decimal) else str(value))
        )
