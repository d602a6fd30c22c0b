import pytest

from domain.sla.clauses import Quotation
from domain.sla.revisions import carried, less_asides, revises
from tests.domain.sla.given import target, terms

KNOWN = {"targets": [target("2h", priority="P1"), target("8h")], "caps": [{"period": "month", "percent": 10}]}


@pytest.mark.parametrize(
    ("stated", "is_news"),
    [
        ({"targets": [target("120m", priority="Priority 1", clause="3")], "annual_value": None}, False),
        ({"targets": [target("1h", priority="P1")]}, True),
        (KNOWN | {"caps": [{"period": "month", "percent": "10.0", "clause": "9"}]}, False),
        (KNOWN | {"caps": [{"period": "month", "percent": 15}]}, True),
        (KNOWN | {"ends": "2027-12-31"}, True),
    ],
)
def test_only_a_term_that_differs_is_a_revision(stated, is_news):
    assert revises(terms(**stated), terms(**KNOWN)) is is_news


@pytest.mark.parametrize(
    ("corrected", "places"), [(True, ["targets.1", "targets.0", "starts"]), (False, ["targets.0", "starts"])]
)
def test_quotation_follows_its_term(corrected, places):
    quotations = [
        Quotation(term=term, quote="So it says.") for term in ("targets.0", "targets.1", "caps.0", "starts")
    ]
    new = terms(targets=[target("8h"), target("3h", priority="P1")])
    assert [one.term for one in carried(quotations, terms(**KNOWN), new, corrected=corrected)] == places


def test_only_a_renewal_that_differs_or_an_exclusion_that_acts_is_more_than_an_aside():
    term = KNOWN | {"ends": "2026-12-31"}
    known, monthly = terms(**term), terms(**term, renews_every_months=1)
    yearly = terms(**term | {"renews_every_months": 12, "exclusions": [{"id": "weather"}]})
    bought = terms(**term | {"exclusions": [{"id": "reseller", "authorized_channels": ["Elm"]}]})
    pairs = [(yearly, known), (yearly, monthly), (bought, known)]
    assert [revises(less_asides(new, old), old) for new, old in pairs] == [False, True, True]
