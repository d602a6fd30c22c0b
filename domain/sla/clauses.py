"""A contract's own words: behind a term, in place of a formula, or still to be read."""

from hashlib import sha256
from typing import Any, Literal

from pydantic import Field, model_validator

from domain.model import Code, Model, Personal
from domain.sla.periods import PeriodKind
from domain.sla.remedies import Metric

Topic = Literal["credit", "cap", "fee", "renewal", "exclusion"]


class Quotation(Model):
    term: Code = Field(description="Its place in the terms, such as `annual_value` or `credits.0`.")
    quote: Personal
    page: int | None = Field(None, description="Counted from 1.")


class UnreadClause(Model):
    """A clause that bears on credits, and did not become a term."""

    id: Code = Field(default_factory=str, description="Filled in from the quotation.")
    topic: Topic
    quote: Personal = Field(title="Quotation")
    clause: Code | None = Field(None, title="Clause number")
    page: int | None = Field(None, ge=1)
    why: Personal | None = Field(None, title="Why it is not a term")

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_words(cls, data: Any) -> Any:
        """So that a revised document gives the same id. It is too short to give the words away."""
        if not isinstance(data, dict) or data.get("id"):
            return data
        words = " ".join(str(data.get("quote")).casefold().split())
        return data | {"id": f"{data.get('topic')}-{sha256(words.encode(errors='replace')).hexdigest()[:8]}"}


class OtherCredit(Model):
    """A credit that no formula fits. A manager enters each period's amount, and a second approves it."""

    clause: Code = Field(title="Clause number", description="Or a short name. Amounts are entered under it.")
    quote: Personal = Field(title="Quotation")
    metric: Metric | None = Field(
        None,
        title="Earned by missing",
        description="Only periods with such a breach need an amount. Left out, every period needs one.",
    )
    period: PeriodKind = Field("month", title="One amount for each")
    plan: Code | None = Field(None, title="Only on the plan")
