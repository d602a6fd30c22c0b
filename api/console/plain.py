"""Refusals and warnings are written for every door. A page puts names for their ids, and fields for flags."""

import re
from uuid import UUID

from api.console.visits import Visit
from api.console.wording import label
from application.naming import names_for
from domain.codes import spaced
from domain.refusals import Refusal

_ID = re.compile(r"(?:^| )([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\b")
"""Not one in quotation marks, which is the user's own text."""
_FIELD_OF_FLAG = {
    "unit": "Currency",
    "timezone": "Time zone",
    "date-order": "Order of dates",
    "encoding": "Encoding",
    "account": "Account",
}
_FLAG = re.compile(
    r"(pass )?--(unit|timezone|date-order|encoding|account)\b"
    r"(?: NAME| dmy or (?:--date-order )?mdy|, such as --unit USD)?"
)
_MAPPING = re.compile(r"(pass )?--map(?: '(\w+)=([^']*)'| (\w+)(?:=(\S*[^\s.,;]))?)?")
_COMMANDS = {
    r"(?:in Caseledger's checkout, )?run `make [^`]*`?(?: or `[^`]*`?)?": (
        "ask whoever runs Caseledger to install it"
    ),
    r"`caseledger import [^`]*`?": "the Import page, saying what the file holds",
    r" \(GET /v1/me lists it\)| GET /v1/me lists those that are\.": "",
}
# In backticks, or standing as a word, so that an address, a quotation or a file's name is left as it is.
_CODE = re.compile(r"`([a-z_]+)`|(?<![^\s(])([a-z]+(?:_[a-z]+)+)(?=[.,:;)]*(?:\s|$))")


def plainly(text: str, visit: Visit) -> str:
    for command, words in _COMMANDS.items():
        text = re.sub(command, words, text)
    text = _FLAG.sub(lambda flag: f"{'set ' if flag[1] else ''}“{_FIELD_OF_FLAG[flag[2]]}”", text)
    text = _MAPPING.sub(_column, text)
    text = _CODE.sub(lambda code: spaced(code[1] or code[2]), text)
    names = _names(visit, {UUID(id) for id in _ID.findall(text)})
    return _ID.sub(lambda id: f" {names[UUID(id[1])]}" if UUID(id[1]) in names else "", text)


def _column(found: re.Match[str]) -> str:
    field, column = found[2] or found[4], found[3] or found[5]
    setting = f"“{label(field)}” under Columns" if field else "Columns"
    is_named = column and not column.startswith(("COLUMN", "NAME", "…"))
    return f"{'set ' if found[1] else ''}{setting}{f' (to “{column}”)' if is_named else ''}"


def _names(visit: Visit, ids: set[UUID]) -> dict[UUID, str]:
    try:
        return names_for(visit.call, ids) if ids and visit.is_signed_in else {}
    except Refusal:
        # The refusal that is being shown may be that the ledger cannot be read.
        return {}
