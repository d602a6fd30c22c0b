"""A contract's terms as a page shows them, and as its form reads them back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from api.console import fields
from api.console.fields import Field, Values, fields_of
from api.console.forms import cause_of
from domain.refusals import InvalidInput
from domain.sla.calendars import Calendar
from domain.sla.clauses import Quotation
from domain.sla.terms import Terms

_SECTIONS = {
    "Period": ("reference", "starts", "ends", "renews_every_months", "uplift_percent", "timezone"),
    "Fee": (
        "annual_value",
        "monthly_fee",
        "invoiced_in",
        "billing_day",
        "resources",
        "ignores_other_components",
    ),
    "Plans": ("plan", "plans"),
    "Targets": ("uptime", "targets", "priorities", "calendars"),
    "Credits": ("credits", "other_credits", "caps", "minimum_credit", "under_minimum", "exclusions"),
}
NOUNS = {
    "uptime": "uptime target",
    "targets": "target",
    "other_credits": "credit with no formula",
    "ladder": "escalation step",
}
"""For one item of a list, where that is not the list's name without its s."""
COMMON = frozenset(
    {"clause", "metric", "priority", "within", "calendar", "percent", "period", "amount", "tiers", "quote"}
    | {"below", "at_least", "percent_per_breach", "fee", "claim_within_days", "claim_from", "country"}
    | {"name", "monthly_fee", "uptime_percent", "authorized_channels", "after"}
)
"""An item's other fields are folded away while they are empty."""


@dataclass(frozen=True)
class ShownTerm:
    title: str
    facts: Sequence[tuple[str, str]]
    quotations: Sequence[Quotation]


def sections() -> dict[str, list[Field]]:
    by_name = {field.name: field for field in fields_of(Terms)}
    listed = {title: [by_name.pop(name) for name in names] for title, names in _SECTIONS.items()}
    return listed | {"Warnings": list(by_name.values())}


def noun(field: Field) -> str:
    return NOUNS.get(field.name) or field.name.removesuffix("s")


def quoted_for(place: str, quotations: Sequence[Quotation]) -> list[Quotation]:
    """Each passage once."""
    return list({q.quote: q for q in quotations if f"{q.term}.".startswith(f"{place}.")}.values())


def shown_terms(terms: Terms, quotations: Sequence[Quotation]) -> Iterator[ShownTerm]:
    terms = with_named_calendars(terms)
    for field in (field for section in sections().values() for field in section):
        value = getattr(terms, field.name)
        if field.kind != "items":
            if words := fields.shown(field, value):
                yield ShownTerm(field.title, [("", words)], quoted_for(field.name, quotations))
            continue
        for number, (key, item) in enumerate(fields.items_in(field, value)):
            place = field.name if field.holds == "one" else f"{field.name}.{key or number}"
            title = f"{noun(field).capitalize()} {key or ''}".strip()
            yield ShownTerm(title, fields.in_words(item), quoted_for(place, quotations))


def with_named_calendars(terms: Terms) -> Terms:
    """A form has one list of calendars, so a target's own is given a name."""
    calendars, targets = dict(terms.calendars), list(terms.targets)
    for number, target in enumerate(targets):
        if isinstance(own := target.calendar, Calendar):
            name = next((name for name, known in calendars.items() if known == own), f"target {number + 1}")
            calendars[name], targets[number] = own, target.model_copy(update={"calendar": name})
    return terms.model_copy(update={"calendars": calendars, "targets": tuple(targets)})


def terms_in(values: Values, before: Terms | None) -> Terms:
    """A refusal names the form's field, which differs from the place in the terms once a row is removed."""
    places: dict[str, str] = {}
    data = fields.read(Terms, values, places)
    known = with_named_calendars(before).calendars if before else {}
    for name, calendar in data.get("calendars", {}).items():
        # Holidays stay as they were known, so that correcting a fee moves no clock.
        calendar["national"] = known[name].national if name in known else None
    try:
        terms = Terms.model_validate(data)
        terms.resolved().check()
    except ValidationError as error:
        first = error.errors()[0]
        place, cause = ".".join(map(str, first["loc"])), cause_of(first)
        if not place and ": " in cause:
            place, cause = cause.split(": ", 1)
        raise InvalidInput(cause, _in_form(place, places)) from None
    except InvalidInput as error:
        raise InvalidInput(error.reason, _in_form(error.field or "", places)) from None
    return terms


def _in_form(place: str, places: dict[str, str]) -> str | None:
    item = max((known for known in places if f"{place}.".startswith(f"{known}.")), key=len, default="")
    return (places.get(item, "") + place.removeprefix(item)).removesuffix(".amount") or None
