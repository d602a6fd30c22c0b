"""Forms that change a record. They send only what their user changed, so they undo nobody's work."""

import hashlib
from collections.abc import Mapping
from datetime import datetime, tzinfo
from decimal import Decimal
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlencode

from pydantic import BaseModel

from api.console.forms import WAS, ZONE, Form, Submission, typed_amount
from api.console.visits import Visit
from domain.refusals import InvalidInput, StaleVersion

M = TypeVar("M", bound=BaseModel)


class Edit:
    """One form's starting values. After a stale send, the fields that were left alone take the new ones."""

    def __init__(self, form: Form, values: Mapping[str, str]) -> None:
        self.was = urlencode({name: _digest(value) for name, value in values.items()})
        self.theirs: dict[str, str] = {}
        """What someone else has put in the fields that this user changed too."""
        form.defaults = values
        if (sent := form.sent) is None:
            return
        if not isinstance(sent.refusal, StaleVersion):
            self.was = sent[WAS]
            return
        was, mine = dict(parse_qsl(sent[WAS])), changed_in(sent)
        for name, value in values.items():
            if name not in mine:
                sent.fields[name] = value
            elif _digest(value) not in (was[name], _digest(sent[name])):
                self.theirs[name] = value


def changed_in(sent: Submission) -> dict[str, str]:
    return {name: sent[name] for name, digest in parse_qsl(sent[WAS]) if _digest(sent[name]) != digest}


def change_of(sent: Submission, model: type[M], /, **more: object) -> M:
    """A field that was emptied is cleared."""
    changed = {name: text for name, text in changed_in(sent).items() if name in model.model_fields}
    if not changed and not more:
        raise InvalidInput("Nothing was changed. Change a field first.")
    facts = {name: _read(sent, model, name) for name in changed}
    return Submission(sent.path, {"reason": sent["reason"]}).parse(model, **facts | more)


def values_in(visit: Visit, record: object, *names: str) -> dict[str, str]:
    return {name: _written(getattr(record, name), visit.zone) for name in names}


def _read(sent: Submission, model: type[BaseModel], name: str) -> Any:
    if isinstance(model.model_fields[name].default, tuple):
        return [line.strip() for line in sent[name].splitlines() if line.strip()]
    if not sent[name]:
        return None
    if name in ("amount", "annual_value"):
        return typed_amount(sent[name], sent["unit"], name)
    return sent.moment(name) if sent[name + ZONE] else sent[name]


def _written(value: object, zone: tzinfo) -> str:
    if isinstance(value, datetime):
        return f"{value.astimezone(zone):%Y-%m-%dT%H:%M}"
    if isinstance(value, tuple | list):
        return "\n".join(map(str, value))
    return format(value, "f") if isinstance(value, Decimal) else "" if value is None else str(value)


def _digest(text: str) -> str:
    """Of the text as a browser sends it back, which has its own line breaks."""
    return hashlib.sha256("\n".join(text.strip().splitlines()).encode()).hexdigest()[:12]
