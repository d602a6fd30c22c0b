"""What a form sent, and how a form is drawn: blank, or again with what was typed."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import TypeVar
from urllib.parse import parse_qsl
from uuid import uuid4

from fastapi import Request
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from api.rest.bodies import BoundedRequest
from api.rest.problems import BadRequest
from application.ledger.use_cases import IdempotencyKeyReused
from application.readers.ports import File
from domain.amounts.digits import AmbiguousNumber, BadNumber, typed_number
from domain.model import storable
from domain.moments import parse_moment, parse_zone, placed
from domain.money import MINOR_DIGITS
from domain.names import as_id
from domain.refusals import InvalidInput, Refusal, StaleVersion, Unavailable

M = TypeVar("M", bound=BaseModel)

CSRF, KEY, VERSION = "csrf", "idempotency_key", "version"
ZONE = ".zone"
WAS, CARRIED = "was", "carried."
"""Hidden fields: what an edit started from, and a file that waits to be imported."""
MAX_FIELDS = 20_000

_NEVER_SHOWN = frozenset({CSRF, KEY, VERSION, WAS, "token", "digest", "next", "intent"})
_NO_NUMBER = "must be a number, such as 1200 or 49.90"
_CAUSES = {
    "missing": "is needed",
    "string_too_short": "is needed",
    "greater_than": "must be more than zero",
    "string_type": "is needed",
    "uuid_parsing": "is not one of the choices",
}
_IN_A_BROWSER: dict[type[Refusal], str] = {
    IdempotencyKeyReused: "This form was sent before, with other entries, and that was recorded. "
    "Send it again only if you want this as well.",
    StaleVersion: "Someone changed this while you had it open. Read it as it is now, then send this again.",
}


@dataclass
class Submission:
    path: str
    fields: dict[str, str] = field(default_factory=dict)
    file: File | None = None
    refusal: Refusal | None = None
    is_redrawn: bool = False
    """Its form is on the page. If not, the page lists what was typed."""

    def __getitem__(self, name: str) -> str:
        return self.fields.get(name, "").strip()

    @property
    def fingerprint(self) -> str:
        entries = sorted(item for item in self.fields.items() if item[0] != CSRF)
        digest = hashlib.sha256(repr((self.path, entries, self.file and self.file.name)).encode())
        digest.update(self.file.content if self.file else b"")
        return digest.hexdigest()

    @property
    def typed(self) -> dict[str, str]:
        return {
            name: text
            for name, text in self.fields.items()
            if text.strip()
            and name not in _NEVER_SHOWN
            and not name.endswith(ZONE)
            and not name.startswith(CARRIED)
            and not (as_id(text) or as_id(name[-36:]))
        }

    def ticked(self, group: str) -> list[str]:
        """The values of the boxes named `group_1`, `group_2` and so on."""
        return [value for name, value in self.fields.items() if name.rpartition("_")[0] == group]

    def moment(self, name: str) -> date | None:
        """A time is typed in the zone that its field named."""
        try:
            moment = parse_moment(self[name]) if self[name] else None
            return placed(moment, parse_zone(self[f"{name}{ZONE}"] or "UTC"))
        except ValueError as error:
            raise InvalidInput(str(error), name) from None

    def parse(self, model: type[M], /, **overrides: object) -> M:
        """A field that was left blank counts as left out."""
        given: dict[str, object] = {name: self[name] for name in model.model_fields if self[name]}
        if "amount" in given:
            given["amount"] = typed_amount(self["amount"], self["unit"])
        given |= {name: self.moment(name) for name in given if self[f"{name}{ZONE}"]}
        try:
            return model.model_validate(given | overrides)
        except ValidationError as error:
            first = error.errors()[0]
            raise InvalidInput(cause_of(first), str(first["loc"][0]) if first["loc"] else None) from None


def cause_of(error: ErrorDetails) -> str:
    return _CAUSES.get(error["type"], error["msg"].removeprefix("Value error, "))


def typed_amount(typed: str, unit: str, field: str = "amount") -> Decimal:
    """1.000 is refused, unless it is in a currency that has three decimal places."""
    has_three_places = MINOR_DIGITS.get(unit.upper()) == 3 and "," not in typed
    # 1,2 is likelier a slip for 1,200 than a way to write 1,20.
    if re.search(r",\d\Z", typed):
        raise InvalidInput(_NO_NUMBER, field)
    try:
        return typed_number(typed, "." if has_three_places else None)
    except AmbiguousNumber as error:
        raise InvalidInput(f"is ambiguous: it {error}", field) from None
    except BadNumber:
        raise InvalidInput(_NO_NUMBER, field) from None


class Form:
    def __init__(self, action: str, number: int, sent: Submission | None) -> None:
        self.action, self._number = action, number
        self.defaults: Mapping[str, str] = {}
        self.sent = sent if sent and sent.path == action else None
        self.refusal = self.sent.refusal if self.sent else None
        if self.sent:
            self.sent.is_redrawn = True
        # After an outage nobody knows whether the command went through, so its retry keeps the key.
        self.key = self.sent[KEY] if self.sent and isinstance(self.refusal, Unavailable) else uuid4().hex

    def id(self, name: str) -> str:
        return f"f{self._number}-{name}"

    def value(self, name: str, default: object = "") -> str:
        if self.sent:
            return self.sent.fields.get(name, "")
        return self.defaults.get(name, "" if default is None else str(default))

    def fault(self, name: str) -> str | None:
        refusal = self.refusal
        return refusal.reason if isinstance(refusal, InvalidInput) and refusal.field == name else None


def explained(refusal: Refusal) -> str:
    if reworded := _IN_A_BROWSER.get(type(refusal)):
        return reworded
    if isinstance(refusal, InvalidInput) and refusal.field:
        # Rows of a form are counted from 1: `credits.0.tiers.1` is "Credit 1, tier 2".
        place = re.sub(r"s?\.(\d+)", lambda row: f" {int(row[1]) + 1}", refusal.field).replace(".", ", ")
        name = place.removesuffix("_id").replace("_", " ").capitalize()
        joint = " " if refusal.reason.startswith(("is ", "must ", "has ")) else ": "
        return f"{name}{joint}{refusal.reason.rstrip('.')}."
    return str(refusal)


async def read_form(request: Request, sent: Submission, limit: int, is_upload: bool = False) -> None:
    bounded = BoundedRequest(request, limit)
    try:
        if not is_upload:
            body = (await bounded.body()).decode(errors="replace")
            sent.fields = {storable(n): _text(v) for n, v in parse_qsl(body, True, max_num_fields=MAX_FIELDS)}
            return
        async with bounded.form(max_files=1, max_fields=MAX_FIELDS) as form:
            for name, value in form.multi_items():
                if not isinstance(value, UploadFile):
                    sent.fields[storable(name)] = _text(value)
                elif value.filename:
                    sent.file = File(storable(value.filename), await value.read())
    except (ValueError, HTTPException):
        raise BadRequest(f"This form cannot be read, or has more than {MAX_FIELDS} fields.") from None


def _text(value: str) -> str:
    # A browser sends each line break as CR LF, which would make an untouched draft an edit.
    return storable(value).replace("\r\n", "\n")
