"""The policy's values. A ledger with no policy event runs on these defaults, so they never change."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from domain.authority.rules import CompensationRules
from domain.erasure.erasure import RetentionRules
from domain.health.rules import HealthRules
from domain.model import Code, Model
from domain.money import Number
from domain.policy.deadlines import DeadlineRules
from domain.replies.rules import ReplyRules

CanBeOff = Literal[
    "sla_breach", "non_authorized_channel", "sla_exemption_clause", "engineering_blame_shift",
    "sales_overcommit", "high_defect_rate", "social_media_risk", "systemic_issue", "firmware_bug_confirmed",
    "sarcasm_detected", "churn_threat", "legal_threat", "disputed_cause", "repeat_failure",
    "contract_value_mismatch",
]  # fmt: skip
"""Every type of finding, and the alerts that do not guard a credit or tell of missing data."""


class FindingRules(Model):
    defect_rate_multiple: Number = Field(default=Decimal(2), gt=0)
    """A product that fails this many times as often as the industry's average is a finding."""
    systemic_accounts: int = Field(default=2, ge=2, le=1000)
    """This many accounts with the same product and fault make a systemic issue."""
    systemic_days: int = Field(default=90, ge=1, le=3660)
    """Their reports must fall within this many days."""
    turned_off: tuple[CanBeOff, ...] = ()
    """Types of finding and kinds of alert that do not fit your business. No credit changes."""


class Rules(Model):
    compensation: CompensationRules = CompensationRules()
    replies: ReplyRules = ReplyRules()
    deadlines: DeadlineRules = DeadlineRules()
    findings: FindingRules = FindingRules()
    retention: RetentionRules = RetentionRules()
    health: HealthRules = HealthRules()
    company_domains: tuple[Code, ...] = ()
    """Mail from these domains is from staff, and briefings may go to them."""
