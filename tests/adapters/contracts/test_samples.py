"""The worked case's contract, and four published ones."""

import json
from decimal import Decimal

import pytest
import yaml

from adapters.contracts.extract import is_contract, propose_terms
from adapters.files.reader import pages_of
from application.readers.ports import File
from domain.names import name_key
from domain.sla.durations import parse_duration
from domain.sla.terms import Terms
from tests.adapters.contracts.citations import citations
from tests.support.shared import CASES, needs_shared

pytestmark = needs_shared


def proposal_for(path):
    pages = pages_of(File(path, (CASES / path).read_bytes()))
    proposal = propose_terms(pages)
    assert is_contract(pages)
    assert all(quote in pages[page - 1] for page, quote in citations(proposal))
    return proposal


def labelled_targets(name):
    labels = json.loads((CASES / "contracts/expected.json").read_text())
    return labels["files"][name]["response_targets"]["value"]


def parts(proposal):
    return set(proposal.model_dump(exclude_defaults=True))


def test_the_worked_contract_gives_its_confirmed_terms():
    confirmed = yaml.safe_load((CASES / "xr500/day1/contract_terms.yaml").read_text())
    proposal = proposal_for("xr500/day1/sla_contract.pdf")
    found = proposal.terms_file()
    assert name_key(found.account) == name_key(confirmed.pop("account"))
    second_names = {"Critical": "P1", "High": "P2", "Medium": "P3", "Low": "P4"}
    terms = found.terms.model_copy(update={"exclusions": found.terms.exclusions[-1:]})
    assert terms == Terms.model_validate(confirmed | {"priorities": second_names, "renews_every_months": 12})
    assert (proposal.credits[0].page, proposal.exclusions[-1].page) == (6, 8)


def test_standard_terms_that_leave_the_figures_to_an_order_form_give_only_cap_and_window():
    proposal = proposal_for("contracts/commonpaper_sla.md")
    assert parts(proposal) == {"cap", "claim_window", "exclusions", "unread"}
    assert (proposal.cap.percent, proposal.cap.period, proposal.cap.clause) == (8, "term", "3.3")
    assert (proposal.claim_window.days, proposal.claim_window.after) == (7, "month_end")
    assert {clause.topic for clause in proposal.terms_file().terms.unread} == {"credit", "cap"}


def test_a_scale_by_uptime_keeps_its_bounds_as_written():
    proposal = proposal_for("contracts/github_enterprise_sla.md")
    assert parts(proposal) == {"uptime", "credits", "cap", "claim_window", "exclusions", "unread"}
    assert (proposal.uptime.percent, proposal.uptime.period) == (Decimal("99.9"), "quarter")
    (credit,) = proposal.credits
    assert [tier.model_dump(mode="json", exclude_none=True) for tier in credit.tiers] == [
        {"above": "99.0", "at_most": "99.9", "percent": "10"},
        {"below": "99.0", "percent": "25"},
    ]
    assert (credit.fee, proposal.cap.days, proposal.cap.period) == ("quarter", 90, "quarter")
    assert (proposal.claim_window.days, proposal.claim_window.after) == (30, "quarter_end")


def test_targets_that_depend_on_the_plan_are_listed_and_none_is_chosen():
    proposal = proposal_for("contracts/tyk_support_sla.md")
    found = {
        plan.name: {target.priority: parse_duration(target.within) for target in plan.targets}
        for plan in proposal.plans
    }
    assert found == {
        plan: {priority: parse_duration(within) for priority, within in targets.items()}
        for plan, targets in labelled_targets("tyk_support_sla.md").items()
        if targets
    }
    assert [plan.targets[0].binding for plan in proposal.plans] == [False, True, True, True]
    assert [plan.targets[0].calendar for plan in proposal.plans] == [None, "business", None, None]
    assert parts(proposal) == {"plans", "unread"}
    assert proposal.terms_file().terms.plan is None


def test_a_scanned_contract_with_reading_errors_gives_targets_credit_and_hours():
    proposal = proposal_for("contracts/cuad_votocast_vitalibis.pdf")
    assert [(each.priority, each.within, each.calendar, each.page) for each in proposal.targets] == [
        ("Severity 1", "2h", None, 2),
        ("Severity 2", "8h", "business", 2),
        ("Severity 3", "48h", "business", 2),
        ("Severity 4", "72h", "business", 2),
    ]
    (credit,) = proposal.credits
    assert (credit.fraction_per_hour, credit.fee, credit.outage_longer_than) == ("1/30", "month", "1h")
    assert (proposal.cap.percent, proposal.cap.period) == (100, "month")
    assert proposal.business_hours.hours == dict.fromkeys(
        ["mon", "tue", "wed", "thu", "fri"], (("09:00", "17:00"),)
    )
    assert parts(proposal) == {
        "targets",
        "credits",
        "cap",
        "business_hours",
        "timezone",
        "exclusions",
        "notes",
    }
    assert "time to a resolution" in proposal.notes[0].message


@pytest.mark.parametrize("name", ["basecamp.md", "fortrabbit.md", "tidb_cloud.md"])
def test_a_published_credit_is_read_as_labelled_or_listed_as_unread(name):
    labels = json.loads((CASES / "real-contracts/expected.json").read_text())["contracts"][name]["terms"]
    terms = proposal_for(f"real-contracts/{name}").terms_file().terms
    assert float(terms.uptime.percent) == labels["uptime"]["percent"]
    assert bool(terms.credits) != any(clause.topic == "credit" for clause in terms.unread)
    for credit in terms.credits:
        tiers = [(tier.below, tier.at_least, tier.percent) for tier in credit.tiers]
        assert tiers == [
            tuple(each and Decimal(str(each)) for each in tier.values()) for tier in labels["tiers"] or ()
        ]
        assert credit.claim_within_days == labels["claim_days"]
