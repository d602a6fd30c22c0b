"""The policy as forms. The fields are made from its models, so a new setting appears by itself."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from adapters.policy_file import comments_of
from api.console.fields import core_of, is_model
from api.console.forms import typed_amount
from api.console.wording import label
from application.policy import PolicyView
from domain.money import parse_unit
from domain.policy.rules import Rules
from domain.refusals import InvalidInput
from domain.replies.kinds import KINDS, ReplyKind

GENERAL = "general"
SECTIONS = (*(name for name, info in Rules.model_fields.items() if is_model(info.annotation)), GENERAL)

Path = tuple[str, ...]
Kind = Literal["number", "text", "flag", "lines", "amounts", "pairs"]

_NO_LIMIT = "none"
_BLANK = "+"
_HINTS = {
    "limits": "What this role decides alone. A currency that is left out always goes to a manager.",
    "ceilings": "The most that can be approved. A currency that is left out has no ceiling.",
    "members": "Managers, by name.",
    "word_limits": f"Replaces a kind’s own limit, such as apology = 200. “{_NO_LIMIT}” lifts it.",
}
"""In place of those that are written for a policy file."""


@dataclass(frozen=True)
class Setting:
    path: Path
    kind: Kind
    title: str
    hint: str
    value: str
    group: str = ""
    """The heading that it stands under."""
    group_hint: str = ""

    @property
    def name(self) -> str:
        return ".".join(self.path)


@dataclass(frozen=True)
class Entry:
    """One of a table of named things, such as a desk."""

    path: Path
    settings: list[Setting]
    is_new: bool


class Section:
    def __init__(self, policy: PolicyView, name: str) -> None:
        self._members = policy.members
        self.entries: list[Entry] = []
        """Each table ends with a blank one."""
        owner = policy.rules if name == GENERAL else getattr(policy.rules, name)
        self.settings = list(self._of_model(type(owner), owner, () if name == GENERAL else (name,)))

    @property
    def values(self) -> dict[str, str]:
        known = (one for entry in self.entries for one in entry.settings)
        return {one.name: one.value for one in (*self.settings, *known)}

    def stated(self, changed: Mapping[str, str], sent: Mapping[str, str]) -> dict[str, Any]:
        """The changed fields, as a policy file would state them."""
        document: dict[str, Any] = {}
        for one in self.settings:
            if one.name in changed:
                _put(document, one.path, _read(one, changed[one.name]))
        for entry in self.entries:
            place = ".".join(entry.path)
            facts = {
                one.path[-1]: _read(one, changed[one.name]) for one in entry.settings if one.name in changed
            }
            if sent.get(f"{place}.remove"):
                _put(document, entry.path, None)
            elif entry.is_new and (facts or sent.get(f"{place}.name")):
                _put(document, self._place_for(entry, sent.get(f"{place}.name", "").strip()), facts)
            elif facts:
                _put(document, entry.path, facts)
        return document

    def _place_for(self, blank: Entry, name: str) -> Path:
        path = (*blank.path[:-1], name)
        if not name or any(entry.path == path for entry in self.entries):
            raise InvalidInput(f"The new entry under {label(path[-2])} needs a name of its own.")
        return path

    def _of_model(self, model: type[BaseModel], item: BaseModel | None, path: Path) -> Iterator[Setting]:
        comments = comments_of(model)
        for name, info in model.model_fields.items():
            value = getattr(item, name) if item else None if info.is_required() else _default(info)
            if path or name not in SECTIONS:
                hint = _HINTS.get(name) or _in_words(comments.get(name, ""))
                yield from self._of_field(core_of(info.annotation), value, (*path, name), hint)

    def _of_field(self, kind: Any, value: Any, path: Path, hint: str) -> Iterator[Setting]:
        title, parts = label(path[-1]), get_args(kind)
        held = core_of(parts[-1]) if get_origin(kind) is dict else None
        if is_model(kind):
            for one in self._of_model(kind, value, path):
                yield replace(one, group=title, group_hint=hint)
        elif held and is_model(held):
            for key, item in (*value.items(), (_BLANK, None)):
                self.entries.append(
                    Entry((*path, key), list(self._of_model(held, item, (*path, key))), not item)
                )
        elif get_origin(held) in (dict, tuple):
            for key in _choices(core_of(parts[0])) or value:
                for one in self._of_field(held, value.get(key), (*path, str(key)), ""):
                    yield replace(one, group=title, group_hint=hint)
        elif held:
            lines = (f"{key} = {self._written(one) or _NO_LIMIT}" for key, one in (value or {}).items())
            yield Setting(path, "amounts" if held is Decimal else "pairs", title, hint, "\n".join(lines))
        elif get_origin(kind) is tuple:
            if choices := _choices(core_of(parts[0])):
                hint += f" Any of {', '.join(choices)}."
            yield Setting(path, "lines", title, hint, "\n".join(map(self._written, value or ())))
        else:
            plain: Kind = "flag" if kind is bool else "number" if kind in (int, Decimal) else "text"
            yield Setting(path, plain, title, hint, self._written(value))

    def _written(self, value: Any) -> str:
        if isinstance(value, bool):
            return "true" if value else ""
        if isinstance(value, Decimal):
            return format(value, "f")
        return "" if value is None else self._members.get(value) or str(value)


def _in_words(comment: str) -> str:
    return re.sub(r"`(\w+)`", lambda name: f"“{label(name[1])}”", comment)


def _default(info: FieldInfo) -> Any:
    return info.get_default(call_default_factory=True)


def _choices(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [str(one.value) for one in kind] if isinstance(kind, type) and issubclass(kind, Enum) else []


def _put(document: dict[str, Any], path: Path, value: Any) -> None:
    for step in path[:-1]:
        document = document.setdefault(step, {})
    document[path[-1]] = value


def _read(setting: Setting, text: str) -> Any:
    match setting.kind:
        case "flag":
            return bool(text)
        case "lines":
            return [line.strip() for line in text.splitlines() if line.strip()]
        case "amounts" | "pairs":
            return _read_table(setting, text)
        case "number" if text:
            return str(typed_amount(text, "", setting.name))
    return text or None


def _read_table(setting: Setting, text: str) -> dict[str, str | None]:
    """The policy's tables merge, so a line that was taken out has to be stated."""
    before, now = _pairs(setting, setting.value), _pairs(setting, text)
    if setting.kind == "amounts":
        return dict.fromkeys(before) | {
            unit: str(typed_amount(amount, unit, setting.name)) for unit, amount in now.items()
        }
    # Here null lifts a limit, so a kind whose line was taken out is given its own limit again.
    own = {kind: str(KINDS[ReplyKind(kind)].word_limit or _NO_LIMIT) for kind in before}
    return {kind: None if limit.casefold() == _NO_LIMIT else limit for kind, limit in (own | now).items()}


def _pairs(setting: Setting, text: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for line in filter(str.strip, text.splitlines()):
        key, sign, value = (part.strip() for part in line.partition("="))
        try:
            key = parse_unit(key) if setting.kind == "amounts" and sign else key
        except ValueError as error:
            raise InvalidInput(str(error), setting.name) from None
        if not (key and value) or key in pairs:
            example = "EUR = 250" if setting.kind == "amounts" else "apology = 200"
            raise InvalidInput(f"has each name once, on a line such as {example}", setting.name)
        pairs[key] = value
    return pairs
