"""A term is proposed whole. A part of one, or a figure that only looks like one, is listed instead."""

import pytest

from adapters.contracts.extract import propose_terms
from tests.adapters.contracts.citations import listed

PROMISE = "We guarantee 99.9% uptime each month.\n\n## Credits\n\n"
HEAD = "| Uptime | Credit |\n"
BANDS = ["| 99% to 99.9% | 5% |\n", "| 95% to 99% | 15% |\n", "| Below 95% | 40% |\n"]


def rates(*pages):
    return [[tier.percent for tier in each.tiers] for each in propose_terms(pages).credits]


@pytest.mark.parametrize("repeated", ["", HEAD])
@pytest.mark.parametrize("cut", [1, 2])
def test_a_scale_runs_on_past_a_footer_and_a_header(cut, repeated):
    first = f"Orchard Ltd\n{PROMISE}{HEAD}{''.join(BANDS[:cut])}Ref: OR-77   Page 1 of 2"
    second = f"Orchard Ltd\n{repeated}{''.join(BANDS[cut:])}Ref: OR-77   Page 2 of 2"
    proposal = propose_terms([first, second])
    assert (rates(first, second), proposal.plans, proposal.reference.value) == ([[5, 15, 40]], (), "OR-77")


def test_a_rows_hours_reach_the_rows_on_the_next_page():
    head = "| P2 | Silver | Gold |\n"
    pages = [f"{head}| Support window | 8x5 | 24x7 |", f"{head}| Response | 6 hours | 2 hours |"]
    found = {plan.name: plan.targets[0].calendar for plan in propose_terms(pages).plans}
    assert found == {"Silver": "business", "Gold": None}


@pytest.mark.parametrize(
    "scale",
    [
        "99% to the target\n\n5% credit\n\n95% to 98.99%\n\n15% credit\n\nBelow 95%\n\n40% credit",
        f"{HEAD}{BANDS[0]}{BANDS[1]}\nAnything worse 40%",
        f"{HEAD}| 99% to 99.9% | 5% |\n| Below 99% | 15% |\n| 98% to 99.5% | 15% |\n| Below 98% | 40% |",
    ],
    ids=["first band", "last band", "two scales"],
)
def test_a_scale_with_a_band_unread_or_astray_is_listed_whole(scale):
    assert rates(PROMISE + scale) == []
    assert "40%" in listed(propose_terms([PROMISE + scale]))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("| No. | Uptime | Penalty |\n| 1 | 99.9% or more | No penalty |\n| 2 | Below 99.9% | 5% |", [5]),
        ("| Uptime (per service) | Credit |\n| Below 99.9% | 5% |\n| Below 99% | 9% |", [5, 9]),
        ("| Uptime threshold | Credit |\n| 99.9% | 7% |", [7]),
        ('On a breach of the SLA we credit 8% of the monthly fee (each a "Credit").', [8]),
        ("No credit is due unless you ask within 6 days of the Service Level Failure.", None),
    ],
)
def test_what_stands_beside_a_scale_is_no_part_of_it(table, expected):
    assert rates(PROMISE + table) == ([expected] if expected else [])


@pytest.mark.parametrize(
    "words",
    [
        "We credit 1/700 of the monthly fee for each hour, or most of one, that an outage lasts.",
        "P1 response: 2 hours.\n\nFor each missed recovery time we credit 4% of the monthly fee.",
    ],
)
def test_a_formula_with_words_that_are_not_understood_is_listed(words):
    proposal = propose_terms([words])
    assert (proposal.credits, "we credit" in listed(proposal).lower()) == ((), True)


@pytest.mark.parametrize(
    "words",
    [
        "Credits:\n\n- Are capped at 35% of the monthly fee",
        "The most that we credit in a month is 35% of its fee.",
        "Maximum credit in a month: 35% of the monthly fees for the affected Order Form",
    ],
)
def test_a_cap_in_other_words(words):
    cap = propose_terms([PROMISE + words]).cap
    assert (cap.percent, cap.period) == (35, "month")


def test_a_guarantee_comes_before_a_higher_aim():
    text = "We guarantee 99.5% uptime.\n\nWe will use reasonable efforts to reach 100% uptime."
    assert str(propose_terms([text]).uptime.percent) == "99.5"


def test_an_interval_in_which_every_request_fails_is_the_shortest_outage():
    text = PROMISE + '"Unavailable" means that all calls to the API fail during a 3-minute interval.'
    assert propose_terms([text]).shortest_outage.value == "3m"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ('| P1 | 1 hour. It goes before "routine" tickets. |', [("P1", "1h")]),
        ("\nSee also\n\n| P4 | 24 hours | 8 hours |", []),
    ],
)
def test_a_time_belongs_to_its_row_and_column_or_to_nothing(row, expected):
    targets = propose_terms([f"## Response times\n\n| Priority | Response |\n{row}"]).targets
    assert [(each.priority, each.within) for each in targets] == expected


def test_a_merged_cell_reaches_past_repeated_headings():
    head = "| Plan | Priority | Response |\n"
    proposal = propose_terms([f"{head}| Gold | P1 | 1 hour |", f"{head}|  | P2 | 4 hours |"])
    assert (proposal.targets, [len(plan.targets) for plan in proposal.plans]) == ((), [2])


def test_a_scale_that_begins_under_the_promise_beside_a_loose_rate_is_listed():
    text = "If we miss it, you get 5% of that month's fee back. "
    text += "If uptime is under 99%, the credit is 15%, and under 95% it is 40%."
    assert rates(PROMISE + text) == []


@pytest.mark.parametrize(
    "words",
    [
        "Amber ticket resolved late: a credit of 4% of the monthly fee per ticket.",
        "For each fault not resolved as clause 3.1(a) says, we credit 4% of the monthly fee.",
    ],
)
def test_a_credit_for_tickets_of_an_unknown_kind_is_not_for_all(words):
    assert (propose_terms([words]).credits, listed(propose_terms([words]))) == ((), words)


@pytest.mark.parametrize(
    ("words", "periods"),
    [
        ("Credits are capped at 10% of the fees in the relevant Contract Year.", ["year"]),
        ("Credits are capped at 10% of the fees, taken year by year.", []),
        ("Total compensation shall not exceed $90,000 over the three-year engagement.", []),
    ],
)
def test_a_caps_period_is_its_own_or_the_cap_is_listed(words, periods):
    proposal = propose_terms([f"The monthly fee is $900.\n\n{PROMISE}{words}"])
    assert [each.period for each in filter(None, [proposal.cap])] == periods


def test_a_scale_may_run_across_the_page():
    text = f"{PROMISE}| Uptime | 99% to 99.9% | Below 99% |\n|-|-|-|\n| Credit | 5% | 15% |"
    assert (rates(text), propose_terms([text]).unread) == ([[5, 15]], ())


@pytest.mark.parametrize(
    "words",
    [
        f"{HEAD}| Below 99.9% | [10%] of the fees for the month (1/12 of the yearly price) |",
        "If we are late with a notice, a credit of [5%] of the monthly fee is owed.",
        "If we miss the SLA, you are eligible for a credit for an additional month of service.",
    ],
)
def test_a_rate_that_is_a_blank_or_in_words_is_listed_beside_other_listed_rates(words):
    text = f"{PROMISE}A second miss earns 7% at our discretion.\n\n{words}"
    assert (rates(text), words in listed(propose_terms([text]))) == ([], True)


def test_room_for_another_agreement_is_no_condition():
    text = "Unless otherwise agreed in the Order Form, we guarantee an uptime of 98%."
    assert propose_terms([text]).uptime.percent == 98


@pytest.mark.parametrize(
    ("words", "bands"),
    [("Ask within 7 days for these credits", 2), ("For each 7-day period we give these credits", 0)],
)
def test_a_deadline_above_a_scale_is_not_its_period(words, bands):
    text = f"## Credits\n\n{words}:\n\n- Uptime below 99.5%: 10%\n- Uptime below 99%: 25%"
    assert sum(len(credit.tiers) for credit in propose_terms([text]).credits) == bands
