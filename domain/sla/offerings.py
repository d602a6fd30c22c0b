"""What a customer buys: one of several plans, and resources that each have a fee."""

from pydantic import Field

from domain.model import Code, Model
from domain.money import Money
from domain.sla.remedies import Percent


class Plan(Model):
    """Targets, credits and caps that hold on one plan only give its name."""

    name: Code
    uptime_percent: Percent | None = Field(None, title="Uptime target (%)", description="If it has its own.")
    monthly_fee: Money | None = Field(None, description="If the plan has its own.")


class Resource(Model):
    """A server, cluster or line with its own uptime, whose credit is a share of its own fee."""

    name: Code = Field(description="As outages name their component.")
    monthly_fee: Money | None = Field(None, description="Left out, it comes from the resource's invoices.")
