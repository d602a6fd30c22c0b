"""Form fields made from a model, so that a form cannot fall behind what the terms can say."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from api.console.forms import typed_amount
from api.console.wording import day, label
from domain.money import Money, plain
from domain.refusals import InvalidInput
from domain.sla.calendars import WEEKDAYS

Kind = Literal[
    "text", "prose", "number", "date", "flag", "choice", "money", "lines", "pairs", "hours", "items"
]
Values = dict[str, str]
"""What a form holds, under names such as `credits.0.tiers.1.below`."""

# Filled in when terms are recorded, or settled one by one.
_NOT_TYPED = frozenset({"national", "unread"})
_SHIFT = re.compile(r"(\d{1,2})(?:[:.](\d\d))? ?(?:-|–|to) ?(\d{1,2})(?:[:.](\d\d))?")


@dataclass(frozen=True)
class Field:
    name: str
    kind: Kind
    title: str
    hint: str | None
    is_required: bool
    default: str = ""
    choices: tuple[str, ...] = ()
    model: type[BaseModel] | None = None
    """Of each item."""
    holds: Literal["list", "one", "named"] = "list"


@cache
def fields_of(model: type[BaseModel]) -> tuple[Field, ...]:
    return tuple(_field(name, info) for name, info in model.model_fields.items() if name not in _NOT_TYPED)


def items_in(field: Field, value: Any) -> list[tuple[str | None, BaseModel]]:
    """Each with its name, where they have one."""
    if field.holds == "named":
        return list(value.items())
    return [(None, item) for item in (value if field.holds == "list" else filter(None, [value]))]


def values_of(item: BaseModel, prefix: str = "") -> Values:
    values: Values = {}
    for field in fields_of(type(item)):
        name, value = prefix + field.name, getattr(item, field.name)
        if field.kind == "items":
            for number, (key, part) in enumerate(items_in(field, value)):
                values |= {f"{name}.{number}": "kept", f"{name}.{number}.key": key or ""}
                values |= values_of(part, f"{name}.{number}.")
        elif field.kind == "money" and value:
            values |= {name: plain(value.amount).replace(",", ""), f"{name}.unit": value.unit}
        elif field.kind == "hours":
            values |= {f"{name}.{weekday}": _shifts(shifts) for weekday, shifts in value.items()}
        elif value is not None:
            values[name] = _written(value)
    return values


def rows_in(values: Values, name: str) -> list[str]:
    """The names of a list's items, which are numbered from 0."""
    rows: list[str] = []
    while f"{name}.{len(rows)}" in values:
        rows.append(f"{name}.{len(rows)}")
    return rows


def read(model: type[BaseModel], values: Values, places: dict[str, str], at: str = "", into: str = "") -> Any:
    """The data for `model`. `places` is filled with the form's name for each item that is kept."""
    data: dict[str, Any] = {}
    for field in fields_of(model):
        name = at + field.name
        if field.model:
            value = _read_items(field, field.model, values, places, name, into + field.name)
        else:
            value = _read(field, values, name)
        if value not in (None, "", [], {}):
            data[field.name] = value
    return data


def in_words(item: BaseModel) -> list[tuple[str, str]]:
    """Each fact that differs from its default, with its title."""
    facts = ((field, getattr(item, field.name)) for field in fields_of(type(item)))
    return [(field.title, words) for field, value in facts if (words := shown(field, value))]


def shown(field: Field, value: Any) -> str:
    if field.kind == "items":
        parts = (in_words(part) for _, part in items_in(field, value))
        return "\n".join(", ".join(f"{title.lower()} {words}" for title, words in part) for part in parts)
    if field.kind == "hours":
        return "\n".join(
            f"{weekday.title()} {_shifts(shifts)}" for weekday, shifts in value.items() if shifts
        )
    if value is None or _written(value) == field.default:
        return ""
    if field.kind in ("choice", "flag"):
        return label(_written(value))
    return day(value) if isinstance(value, date) else _written(value)


def _field(name: str, info: FieldInfo) -> Field:
    core, default = core_of(info.annotation), info.get_default()
    origin, parts = get_origin(core), [core_of(part) for part in get_args(core)]
    known: dict[str, Any] = {
        "name": name,
        "title": info.title or label(name),
        "hint": info.description and info.description.replace("`", ""),
        "is_required": info.is_required(),
        "default": "" if info.is_required() or default is None else _written(default),
    }
    if origin is Literal:
        return Field(kind="choice", choices=get_args(core), **known)
    if origin is tuple:
        return (
            Field(kind="items", model=parts[0], **known)
            if is_model(parts[0])
            else Field(kind="lines", **known)
        )
    if origin is dict and is_model(parts[1]):
        return Field(kind="items", model=parts[1], holds="named", **known)
    if origin is dict:
        return Field(kind="pairs" if parts[1] is str else "hours", **known)
    if core is not Money and is_model(core):
        return Field(kind="items", model=core, holds="one", **known)
    kinds: dict[object, Kind] = {Money: "money", bool: "flag", date: "date", int: "number", Decimal: "number"}
    kind = kinds.get(core, "prose" if name == "quote" else "text")
    return Field(kind=kind, choices=("yes", "no") if core is bool else (), **known)


def core_of(annotation: Any) -> Any:
    """Without its remarks. Of several types, the first."""
    if get_origin(annotation) in (Annotated, Union, UnionType):
        return core_of(next(part for part in get_args(annotation) if part is not NoneType))
    return annotation


def is_model(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _written(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "\n".join(f"{theirs} = {ours}" for theirs, ours in value.items())
    if isinstance(value, tuple):
        return "\n".join(map(_written, value))
    return format(value, "f") if isinstance(value, Decimal) else str(value)


def _shifts(shifts: tuple[tuple[str, str], ...]) -> str:
    return ", ".join(f"{start}-{end}" for start, end in shifts)


def _read_items(
    field: Field, model: type[BaseModel], values: Values, places: dict[str, str], name: str, into: str
) -> Any:
    items: dict[str, Any] = {}
    for row in rows_in(values, name):
        key = values.get(f"{row}.key", "").strip() if field.holds == "named" else str(len(items))
        place = into if field.holds == "one" else f"{into}.{key}"
        if values.get(f"{row}.remove"):
            continue
        item = read(model, values, places, f"{row}.", f"{place}.")
        # A row that was added and left as it was is no term.
        if any(value != _default(model, part) for part, value in item.items()):
            if not key or key in items:
                raise InvalidInput("is needed, and must differ from the others", f"{row}.key")
            items[key], places[place] = item, row
    if field.holds == "named":
        return items
    return list(items.values()) if field.holds == "list" else items.get("0")


def _default(model: type[BaseModel], name: str) -> str:
    return next(field.default for field in fields_of(model) if field.name == name)


def _read(field: Field, values: Values, name: str) -> Any:
    text = values.get(name, "").strip()
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    match field.kind:
        case "hours":
            days = {weekday: values.get(f"{name}.{weekday}", "").strip() for weekday in WEEKDAYS}
            return {
                weekday: _read_shifts(typed, f"{name}.{weekday}") for weekday, typed in days.items() if typed
            }
        case "money" if text:
            unit = values.get(f"{name}.unit", "").strip()
            return {"amount": typed_amount(text, unit, name), "unit": unit}
        case "number" if re.fullmatch(r"\d+,\d{3}", text):
            raise InvalidInput("is ambiguous; write decimals with a point, and no other mark", name)
        case "number":
            return text.replace(",", ".")
        case "lines":
            return lines
        case "pairs":
            if not all("=" in line for line in lines):
                raise InvalidInput("has one pair on each line, such as Urgent = P1", name)
            return dict(line.rsplit("=", 1) for line in lines)
    return text


def _read_shifts(text: str, name: str) -> list[tuple[str, str]]:
    shifts = [_SHIFT.fullmatch(part.strip()) for part in re.split("[,;]", text)]
    if not all(shifts):
        raise InvalidInput("is written like 09:00-12:00, 13:00-17:30", name)
    return [(f"{one[1]}:{one[2] or '00'}", f"{one[3]}:{one[4] or '00'}") for one in shifts if one]
