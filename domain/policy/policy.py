"""The policy in force, and how it changes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import NoneType
from typing import Any, ClassVar, get_args
from uuid import UUID

from pydantic import BaseModel

from domain.events import Event
from domain.model import Personal
from domain.money import parse_unit
from domain.policy.deadlines import brought_up_to_date
from domain.policy.rules import Rules
from domain.streams import Stream

POLICY_ID = UUID("00000000-0000-4000-8000-000000000001")


class PolicyChanged(Event, name="policy.changed"):
    rules: Rules
    reason: Personal | None = None
    changed: tuple[str, ...] = ()

    schema_version: ClassVar[int] = 2

    @classmethod
    def upcast(cls, version: int, data: dict[str, Any]) -> dict[str, Any]:
        deadlines = {"presets": brought_up_to_date(data["rules"]["deadlines"]["presets"])}
        return data | {"rules": data["rules"] | {"deadlines": deadlines}}

    def describe(self) -> str:
        return f"Policy changed ({', '.join(dict.fromkeys(path.partition('.')[0] for path in self.changed))})"

    def excerpt(self) -> str | None:
        return self.reason


class Policy(Stream, kind="policy"):
    """A ledger has one, under `POLICY_ID`."""

    @property
    def rules(self) -> Rules:
        return self.entries(PolicyChanged)[-1].event.rules


def changes_between(old: Rules, new: Rules) -> tuple[str, ...]:
    """The settings that differ, as dotted paths."""
    return tuple(_differences(old.model_dump(), new.model_dump(), ""))


def _differences(old: Any, new: Any, path: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _differences(old.get(key, ...), new.get(key, ...), f"{path}.{key}" if path else key)
    elif old != new:
        yield path


def overlaid(current: Any, stated: Any, none_removes: bool = False) -> Any:
    """Mappings merge at any depth, and a list is one setting. None removes an entry, such as a desk."""
    if not isinstance(stated, Mapping):
        return stated
    known = dict(current) if isinstance(current, BaseModel | Mapping) else {}
    merged = dict(known)
    for name, value in stated.items():
        key = name if name in known else _as_known(name, known)
        if value is None and none_removes:
            merged.pop(key, None)
        else:
            merged[key] = overlaid(known.get(key), value, _is_table_without_none(current, key))
    return merged


def _is_table_without_none(parent: Any, name: str) -> bool:
    """In some tables None is a value, as in a word limit that is lifted."""
    if isinstance(parent, BaseModel) and isinstance(dict(parent).get(name), Mapping):
        return NoneType not in get_args(get_args(type(parent).model_fields[name].annotation)[-1])
    return isinstance(parent, Mapping) and isinstance(parent.get(name), Mapping)


def _as_known(name: str, known: Mapping[str, Any]) -> str:
    """`rmb` changes the amount for CNY, and does not stand beside it."""
    with suppress(ValueError):
        if (unit := parse_unit(name)) in known:
            return unit
    return name
