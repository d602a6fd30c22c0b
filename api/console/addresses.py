"""The console's pages and actions by name, so that no template spells a path or a role."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from application.ledger.use_cases import UseCase

ROOT = "/console"

Handler = Callable[..., Any]

_PARAMETER = re.compile(r"\{(\w+)(?::\w+)?\}")


@dataclass(frozen=True)
class Address:
    method: str
    path: str
    handler: Handler
    use_case: UseCase[Any, Any] | None
    """Whose roles it admits. None is open to strangers."""
    form_on: Handler | None = None
    """For an action, the page that holds its form, which is shown again after a refusal."""
    is_upload: bool = False


ADDRESSES: dict[str, Address] = {}


def page(path: str, use_case: UseCase[Any, Any] | None) -> Callable[[Handler], Handler]:
    return lambda handler: _declare(Address("GET", ROOT + path, handler, use_case))


def action(
    path: str, use_case: UseCase[Any, Any] | None, form_on: Handler, upload: bool = False
) -> Callable[[Handler], Handler]:
    return lambda handler: _declare(Address("POST", ROOT + path, handler, use_case, form_on, upload))


def url(name: str, /, anchor: str = "", **values: object) -> str:
    """Values that the path has no place for become its query."""
    path = _PARAMETER.sub(lambda slot: quote(str(values.pop(slot[1])), safe=""), ADDRESSES[name].path)
    query = urlencode({key: value for key, value in values.items() if value not in (None, "")})
    return path + (f"?{query}" if query else "") + (f"#{anchor}" if anchor else "")


def _declare(address: Address) -> Handler:
    if ADDRESSES.setdefault(address.handler.__name__, address) is not address:
        raise ValueError(f"Two handlers are named {address.handler.__name__}.")
    return address.handler
