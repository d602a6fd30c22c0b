"""What a check reports."""

from collections.abc import Iterable
from enum import StrEnum
from itertools import islice

from domain.model import Model, Personal

MAX_QUOTES = 5
MAX_QUOTE_LENGTH = 160


class ProblemCode(StrEnum):
    TOO_LONG = "too_long"
    BANNED_PHRASE = "banned_phrase"
    META_COMMENTARY = "meta_commentary"
    PLACEHOLDER = "placeholder"
    PUBLIC_COUPON = "public_coupon"
    PRODUCT_FAULT_ADMISSION = "product_fault_admission"
    UNAPPROVED_AMOUNT = "unapproved_amount"
    UNRECORDED_ACTION = "unrecorded_action"
    GUARANTEED_OUTCOME = "guaranteed_outcome"
    UNEXPLAINED_AMOUNT = "unexplained_amount"
    UNEXPLAINED_PROMISE = "unexplained_promise"
    INCOMPLETE_FINAL_RESPONSE = "incomplete_final_response"


WAIVABLE = frozenset({ProblemCode.TOO_LONG, ProblemCode.BANNED_PHRASE, ProblemCode.META_COMMENTARY})
DECLARABLE = frozenset({ProblemCode.UNEXPLAINED_AMOUNT, ProblemCode.UNEXPLAINED_PROMISE})
"""The approver settles these, by declaring each passage to be no promise."""


class Problem(Model):
    code: ProblemCode
    message: Personal
    """The cause and the way forward. It quotes the draft."""
    quote: Personal = ""
    """The first passage at fault, as written; empty for `too_long` and for what is missing."""


def problem(code: ProblemCode, passages: Iterable[str], cause: str, way_forward: str) -> Problem | None:
    """One problem for all the passages that break a rule, or none if there are none."""
    quotes = [shortened(passage) for passage in islice(dict.fromkeys(passages), MAX_QUOTES)]
    if not quotes:
        return None
    shown = ", ".join(f"“{quote}”" for quote in quotes)
    return Problem(code=code, message=f"{cause}: {shown}. {way_forward}", quote=quotes[0])


def shortened(passage: str) -> str:
    return passage if len(passage) <= MAX_QUOTE_LENGTH else passage[: MAX_QUOTE_LENGTH - 1] + "…"
