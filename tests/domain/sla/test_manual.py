"""Runs the examples in docs/sla.md."""

import re

import pytest
import yaml

from domain.sla.assessment import Outage
from domain.sla.terms import Calendar, Cap, Credit, Exclusion, Rung, Target, Terms, Tier, UptimeTarget
from tests.domain.sla.given import assessed, case, contract, ticket
from tests.support.shared import ROOT

PAGE = (ROOT / "docs" / "sla.md").read_text("utf-8")
BASE, *EXAMPLES = (yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", PAGE, re.DOTALL))


@pytest.mark.parametrize("example", EXAMPLES)
def test_worked_example_gives_what_the_page_says(example):
    version = contract(**BASE | example["terms"])
    version.terms.check()
    tickets = (ticket(**given) for given in example.get("tickets", ()))
    result = assessed(case(*tickets, outages=[Outage(**o) for o in example.get("outages", ())]), version)
    assert [{"amount": str(row.compensation_amount), "note": row.note} for row in result.rows] == example[
        "rows"
    ]


def test_every_formula_has_an_example():
    credits = [Credit(**credit) for example in EXAMPLES for credit in example["terms"]["credits"]]
    for formula in (
        "percent_per_breach",
        "amount_per_breach",
        "fraction_per_hour",
        "pro_rata_times",
        "percent_per_day",
    ):
        assert any(getattr(credit, formula) for credit in credits)
    assert {credit.tiers_by for credit in credits if credit.tiers} == {"breaches", "attainment", "uptime"}


@pytest.mark.parametrize("model", [Terms, Calendar, Target, UptimeTarget, Credit, Tier, Cap, Exclusion, Rung])
def test_every_key_is_documented(model):
    assert [name for name in model.model_fields if f"`{name}`" not in PAGE] == []
