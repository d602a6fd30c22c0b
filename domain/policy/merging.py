"""Lays part of a policy over the one in force."""

from collections.abc import Mapping
from contextlib import suppress
from types import NoneType
from typing import Any, get_args

from pydantic import BaseModel

from domain.money import parse_unit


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
