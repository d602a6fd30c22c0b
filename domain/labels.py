"""Fields that rules read, and that people also type sentences into.

A value that is plainly a code stays in its event. Any other goes to the vault, so that it can be erased.
"""

import re
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainSerializer,
    SerializationInfo,
    ValidationInfo,
    WithJsonSchema,
)

from domain.model import ERASED, Code, seal, unseal
from domain.statuses import is_stock_status, means_closed, means_open

TOPIC_FIELDS = frozenset({"product", "products", "fault", "faults"})
SELLER_FIELDS = frozenset({"purchase_channel", "channel"})

_MODEL = re.compile(r"[A-Za-z]{0,4}[ -]?\d{1,6}[A-Za-z]{0,3}")
_FAULT = re.compile(rf"{_MODEL.pattern}|[a-z_]{{1,30}}|text:[0-9a-f]+")
_TIER = re.compile(r"\w{1,12}(?:[ -]?\d)?")
_MEDIUM = re.compile(
    r"[a-z0-9_-]{1,40}|(?i:e-?mail|phone|chat|sms|web|letter|slack|telegram|whatsapp|wechat"
    r"|x|twitter|weibo|facebook|instagram|linkedin|reddit|tiktok|youtube|trustpilot)"
)


def is_stock_medium(name: str) -> bool:
    """Such as `email` or `weibo`, which a line that holds no personal text may show."""
    return bool(_MEDIUM.fullmatch(name))


def _vaulted_unless(is_code: Callable[[str], object]) -> PlainSerializer:
    def store(value: str, info: SerializationInfo) -> Any:
        return value if value == ERASED or is_code(value) else seal(value, info)

    return PlainSerializer(store)


def _store_status(status: str, info: SerializationInfo) -> Any:
    """What it means stays beside it, so that an erasure stops or starts no clock."""
    if status == ERASED or is_stock_status(status) or isinstance(sealed := seal(status, info), str):
        return status
    means = "closed" if means_closed(status) else "open" if means_open(status) else None
    return {"status": sealed, "means": means} if sealed else means


def _load_status(value: Any, info: ValidationInfo) -> Any:
    if not (isinstance(value, dict) and info.context and "means" in value):
        return value
    status = unseal(value["status"], info)
    return (value["means"] or status) if status == ERASED else status


_LOADED = BeforeValidator(unseal)
_AS_TEXT = WithJsonSchema({"type": "string"}, mode="serialization")
_WITHOUT_ERASED = AfterValidator(lambda labels: tuple(label for label in labels if label != ERASED))

TicketStatus = Annotated[Code, BeforeValidator(_load_status), PlainSerializer(_store_status), _AS_TEXT]
ProductName = Annotated[Code, _LOADED, _vaulted_unless(_MODEL.fullmatch), _AS_TEXT]
FaultName = Annotated[Code, _LOADED, _vaulted_unless(_FAULT.fullmatch), _AS_TEXT]
Medium = Annotated[Code, _LOADED, _vaulted_unless(is_stock_medium), _AS_TEXT]
Tier = Annotated[Code, _LOADED, _vaulted_unless(_TIER.fullmatch), _AS_TEXT]
Seller = Annotated[Code, _LOADED, _vaulted_unless(lambda name: name.casefold() == "direct"), _AS_TEXT]

# Two labels that were erased are not one product, or one fault.
ProductNames = Annotated[tuple[ProductName, ...], _WITHOUT_ERASED]
FaultNames = Annotated[tuple[FaultName, ...], _WITHOUT_ERASED]
