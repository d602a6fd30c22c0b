"""What an assessment says. It is served and stored, so it holds ids, codes, times and amounts only."""

from datetime import date, datetime
from decimal import Decimal
from typing import Literal
from uuid import UUID

from pydantic import Field

from domain.labels import Seller
from domain.model import Model
from domain.money import Number

RULES_VERSION = "sla/1"

Exemption = Literal["no", "yes", "pending_legal"]
ClockStatus = Literal["met", "breached", "missed", "running", "paused", "unknown"]
NoticeCode = Literal[
    "non_binding_target_missed",
    "unmapped_priority",
    "no_terms",
    "incomplete_terms",
    "claim_window_closing",
    "claim_window_missed",
    "cap_reached",
    "period_open",
    "no_tier",
    "share_met",
    "under_minimum",
    "service_outage",
]
OpenCode = Literal[
    "no_terms",
    "terms_ended",
    "terms_unconfirmed",
    "amendment_proposed",
    "unread_clause",
    "plan_missing",
    "fee_missing",
    "invoice_missing",
    "unmapped_priority",
    "unknown_clock",
    "unknown_component",
    "period_open",
    "period_split",
    "amount_to_enter",
    "amount_to_approve",
    "outage_in_doubt",
    "exclusion_pending",
    "depends_on_ruling",
    "not_judged",
]
ENTERED = "entered"
"""The metric of a breach that is an amount entered by managers, and no ticket or outage."""
WITHOUT_A_TICKET = ("uptime", ENTERED)
"""The metrics of the breaches that no ticket's clock gives."""


class Clock(Model):
    ticket_id: str
    metric: str
    priority: str | None = Field(None, description="In the contract's words, if it has them.")
    status: ClockStatus = Field(description="`missed` is late, but no breach.")
    binding: bool = True
    clause: str | None = None
    target_minutes: int | None = None
    due_at: datetime | None = Field(None, description="Null if it cannot be told, as during an open pause.")
    warn_at: datetime | None = None
    elapsed_minutes: int | None = Field(None, description="Counted time, rounded up.")
    breached: bool | None = Field(None, description="Null if unknown; false if the target is not binding.")
    waiting: bool = Field(
        False, description="The customer still waits for this response, update or resolution."
    )


class Breach(Model):
    key: str = Field(description="Stable, and unique within the account.")
    ticket_id: str = Field(description="For uptime, the outage's id.")
    metric: str
    clause: str
    breach_type: str
    contract_id: UUID
    contract_position: int
    occurred_on: date
    amount: Number = Field(description="Its share of the row's amount, whether offered yet or not.")
    unit: str | None
    exemption_applies: Exemption
    confirmed: bool
    late_claim: bool = False
    claim_by: date | None = None

    @property
    def is_settled(self) -> bool:
        """Its amount is owed, and not just provisional."""
        return self.confirmed and self.exemption_applies == "no"


class Row(Model):
    sla_clause: str
    breach_type: str
    breach_count: int
    compensation_amount: Number
    exemption_applies: Exemption
    note: str
    unit: str | None
    confirmed: bool
    breach_keys: tuple[str, ...]


class TriggeredExclusion(Model):
    id: str
    clause: str | None = None
    channel: Seller | None = Field(None, description="The purchase channel that triggered it, if one did.")
    state: Exemption
    ruling_position: int | None = None
    relayed: bool = Field(False, description="The ruling was given on legal's behalf.")
    contract_position: int = 0
    tickets: tuple[str, ...] = Field((), description="Those that `state` is about, if not all of the case's.")


class Notice(Model):
    code: NoticeCode
    message: str
    ticket_id: str | None = None


class OpenPoint(Model):
    """A reason why the credit is incomplete."""

    code: OpenCode
    message: str = Field(description="What is missing, and how to settle it.")
    ticket_id: str | None = None


class Total(Model):
    unit: str
    amount: Number
    provisional: Number = Field(
        Decimal(0), description="The part that waits for legal or for confirmed terms."
    )


class Assessment(Model):
    rows: tuple[Row, ...] = ()
    clocks: tuple[Clock, ...] = ()
    breaches: tuple[Breach, ...] = ()
    exclusions: tuple[TriggeredExclusion, ...] = ()
    notices: tuple[Notice, ...] = ()
    totals: tuple[Total, ...] = ()
    covered: dict[str, Number] = Field(
        {},
        description="By breach key, the part that another's overpayment covers. Negative for the giver.",
    )
    open_points: tuple[OpenPoint, ...] = Field(
        (), description="While there is one, the credit is incomplete: `totals` are what is owed so far."
    )
