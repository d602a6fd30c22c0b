"""Numbers in digits, with any marks for thousands and decimals."""

import re
from decimal import Decimal
from typing import Literal

from domain.text import Folded

DecimalMark = Literal[".", ","]

# A space groups thousands, except after a time or a code: "10:30 500" and "CL-1 500" end in 500.
DIGITS = (
    r"(?:(?<![0-9][:/])(?<![0-9a-zA-Z]-)(?<!#)[1-9]\d{0,2}(?:[ '’]\d{3})+(?!\d)|\d+|(?<![\w.,])(?=[.,]\d))"
    r"(?:[.,]\d+)*"
)
MAX_DIGITS = 40

_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WELL_FORMED = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}})(?:[{mark}]\d+)?")
    for mark, group in (".,", ",.")
}


class BadNumber(ValueError):
    """Its message goes on from the name of a cell or field."""


class AmbiguousNumber(BadNumber):
    pass


def shown_mark(digits: str) -> DecimalMark | None:
    """The decimal mark that digits prove: 1,5 and 1.234.567 prove a comma, and 1,234 proves nothing."""
    point, comma = (_WELL_FORMED[mark].fullmatch(_unspaced(digits)) is not None for mark in ".,")
    return None if point == comma else "." if point else ","


def digits_value(digits: str, mark: DecimalMark | None = None) -> Decimal:
    """`mark` settles what the digits leave open. Without it, 1.000 and 1,000 are refused."""
    digits, mark = _unspaced(digits), shown_mark(digits) or mark
    if mark is None and _EITHER_MARK.fullmatch(digits):
        whole, fraction = re.split("[.,]", digits)
        raise AmbiguousNumber(
            f"could have a decimal mark or a thousands mark; write {whole}{fraction} or {digits}0"
        )
    if not 0 < len(digits) <= MAX_DIGITS or not _WELL_FORMED[mark or "."].fullmatch(digits):
        raise BadNumber("is not a number")
    return Decimal(digits.replace(".", "").replace(",", ".") if mark == "," else digits.replace(",", ""))


def typed_number(text: str, mark: DecimalMark | None = None) -> Decimal:
    """A field that holds one number, perhaps negative, and nothing else."""
    found = re.fullmatch(rf"([-+]?) ?({DIGITS})", Folded(text[: 2 * MAX_DIGITS]).text.strip())
    if found is None or len(text) > 2 * MAX_DIGITS or "*" in text:
        raise BadNumber("is not a number")
    value = digits_value(found[2], mark)
    return -value if found[1] == "-" else value


def _unspaced(digits: str) -> str:
    return re.sub("[ '’]", "", digits)
