"""The policy's values. A ledger with no policy event runs on these defaults, so they never change."""

from decimal import Decimal

from pydantic import Field

from domain.authority.rules import CompensationRules
from domain.erasure.erasure import RetentionRules
from domain.health.rules import HealthRules
from domain.model import Code, Model
from domain.money import Number
from domain.policy.deadlines import DeadlineRules
from domain.replies.rules import ReplyRules


class FindingRules(Model):
    defect_rate_multiple: Number = Field(default=Decimal(2), gt=0)
    """A product that fails this many times as often as the industry's average is a finding."""
    systemic_accounts: int = Field(default=2, ge=2, le=1000)
    """This many accounts with the same product and fault make a systemic issue."""
    systemic_days: int = Field(default=90, ge=1, le=3660)
    """Their reports must fall within this many days."""


class Rules(Model):
    compensation: CompensationRules = CompensationRules()
    replies: ReplyRules = ReplyRules()
    deadlines: DeadlineRules = DeadlineRules()
    findings: FindingRules = FindingRules()
    retention: RetentionRules = RetentionRules()
    health: HealthRules = HealthRules()
    company_domains: tuple[Code, ...] = ()
    """Mail from these domains is from staff, and briefings may go to them."""
