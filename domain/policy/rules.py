"""The policy's values. A ledger with no policy event runs on these defaults, so they never change."""

from decimal import Decimal

from pydantic import Field

from domain.model import Code, Model
from domain.money import Number


class FindingRules(Model):
    defect_rate_multiple: Number = Field(default=Decimal(2), gt=0)
    systemic_accounts: int = Field(default=2, ge=2, le=1000)
    systemic_days: int = Field(default=90, ge=1, le=3660)


class Rules(Model):
    findings: FindingRules = FindingRules()
    company_domains: tuple[Code, ...] = ()
    """Mail from these domains is from staff, and briefings may go to them."""
